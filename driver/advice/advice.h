/* The cause of a failure and its cure, from the `causes` of the rules files. Until a cause's
 * pattern matches, nothing here starts a process. */
#ifndef CUDACC_DRIVER_ADVICE_ADVICE_H
#define CUDACC_DRIVER_ADVICE_ADVICE_H

#include "driver/state/state.h"

/* How the two lines start. `cudacc doctor` reads them back. */
#define ADVICE_CAUSE_PREFIX "cudacc: cause: "
#define ADVICE_CURE_PREFIX "cudacc: cure: "

struct diagnosis;

/* For the run's failed step, before any retry changes it. NULL when no cause is known. */
struct diagnosis *advice_diagnose(const struct run *run);
const char *advice_cause(const struct diagnosis *diagnosis);
/* Whether the cause is all that there is to say: no retry could help, and no bug is to report. */
bool advice_is_final(const struct diagnosis *diagnosis);
/* The lines for the user. Looking for the cure may compile a small kernel. */
const char *advice_lines(struct diagnosis *diagnosis);

#endif
