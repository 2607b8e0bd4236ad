/* Handing results to the user. */
#ifndef CUDACC_DRIVER_CALL_DELIVER_H
#define CUDACC_DRIVER_CALL_DELIVER_H

#include "driver/state/state.h"

/* Puts in place the outputs of the steps before the first failure. False when one cannot be. */
bool deliver_outputs(const struct run *run);
/* Makes relocated paths absolute again, in the dependency files written. */
void deliver_dependency_files(const struct call *call);
void deliver_text(const struct buffer *out, const struct buffer *err, const struct buffer *notice);

#endif
