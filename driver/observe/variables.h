/* Which variables of the environment a step's result depends on, beyond those in every key. */
#ifndef CUDACC_DRIVER_OBSERVE_VARIABLES_H
#define CUDACC_DRIVER_OBSERVE_VARIABLES_H

#include "driver/observe/processes.h"

/* Those that its programs asked for, and those that its scripts name. A name that ends in "*"
 * stands for all that begin so. */
struct strvec variables_read(const struct step *step, const struct events *events,
                             const struct programs *programs);

#endif
