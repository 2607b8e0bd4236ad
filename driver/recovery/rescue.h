/* When a compiler breaks: classify, retry, and bundle. */
#ifndef CUDACC_DRIVER_RECOVERY_RESCUE_H
#define CUDACC_DRIVER_RECOVERY_RESCUE_H

#include "driver/run/run.h"

/* Takes a run whose step `failed` failed, and may change it. Returns a run that succeeded (this or
 * another), with its `notice` set unless nothing was changed to get there. Otherwise returns NULL:
 * the user gets the first error, which the caller has kept, and then the lines in `epilogue`. */
struct run *recovery_rescue(struct run *run, struct buffer *epilogue);

#endif
