/* What a probe read, for a step that reads its source itself rather than a preprocessed input. */
#ifndef CUDACC_DRIVER_REUSE_PROBE_READS_H
#define CUDACC_DRIVER_REUSE_PROBE_READS_H

#include "driver/run/run.h"

/* The observations of the whole step, less the source and headers for which the IR stands. */
struct observations probe_reads_subtract(const struct step *step, const struct step_result *probed,
                                         const struct step_result *result);

#endif
