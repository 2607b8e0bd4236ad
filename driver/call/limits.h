/* Calls that only the compiler itself can carry out as the user expects. */
#ifndef CUDACC_DRIVER_CALL_LIMITS_H
#define CUDACC_DRIVER_CALL_LIMITS_H

#include "toolchains/request.h"

/* Limits the route for what the files and the environment, rather than the flags, show. */
void limits_apply(struct request *request);

#endif
