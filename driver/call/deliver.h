/* Handing results to the user. */
#ifndef CUDACC_DRIVER_CALL_DELIVER_H
#define CUDACC_DRIVER_CALL_DELIVER_H

#include "driver/state/state.h"

/* Puts in place the outputs of the steps before the first failure. False when one cannot be. */
bool deliver_outputs(const struct run *run);
/* Makes relocated paths absolute again, in the dependency files written. */
void deliver_dependency_files(const struct call *call);
void deliver_text(const struct buffer *out, const struct buffer *err, const struct buffer *notice);

/* ptxas writes in place, and a JIT compiler may read the result through a descriptor that it opened
 * beforehand. So an output that exists is held (else -1), and filled too once it has been replaced.
 */
int deliver_hold_output(const struct call *call);
void deliver_to_held_output(const struct call *call, int held);

#endif
