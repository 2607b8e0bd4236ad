/* A step may fail only because of how cudacc runs it: a file that the plan lacks, the observer, a
 * temporary name. So before a failure is reported or rescued, the plain compiler is tried. */
#ifndef CUDACC_DRIVER_RECOVERY_CONFIRM_H
#define CUDACC_DRIVER_RECOVERY_CONFIRM_H

#include "driver/faults/fault.h"
#include "driver/state/state.h"

/* Returns the run to go on with: the plain compiler's if that succeeds or fails in another way, and
 * otherwise `run`. A step that was killed is first rerun alone, and only then `was_alone`. */
struct run *failure_confirm(struct run *run, bool was_alone);

/* Under `ulimit -v` or `-d`, a tool may fail in any way, at any time, for want of a little more. */
bool failure_has_memory_limit(void);

/* What a step printed, without the plan's folder. */
const char *failure_output(const struct run *run, size_t index);
struct fault failure_classify(const struct run *run, const struct fallback_rules *rules);

#endif
