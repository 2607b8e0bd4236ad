/* One compile, from a chosen backend to an exit status. */
#ifndef CUDACC_DRIVER_CALL_CALL_H
#define CUDACC_DRIVER_CALL_CALL_H

#include "driver/state/state.h"

/* It may instead replace this process with the compiler, or die of a signal that it was sent. */
int call_perform(struct call *call);
/* Replaces this process with the plain compiler. It returns if there is no such command. */
void call_exec_compiler(const struct call *call);

/* For a launcher's call that is not CUDA: becomes that compiler, behind the host_launcher setting.
 * Returns a status only if it cannot. */
int call_pass_on(struct call *call);

#endif
