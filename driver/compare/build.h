/* Compiles a command's sources on one backend, to look at the kernels. It uses no cache, retries
 * nothing, and writes none of the command's outputs. */
#ifndef CUDACC_DRIVER_COMPARE_BUILD_H
#define CUDACC_DRIVER_COMPARE_BUILD_H

#include "driver/state/state.h"
#include "toolchains/kernels.h"

struct built_kernel {
    const char *source;
    const char *arch; /* "sm_80", or "compute_80" for PTX that is not assembled */
    const char *name; /* demangled, and the same on any compiler */
    struct kernel kernel;
};

struct build {
    struct backend backend;
    struct built_kernel *items;
    size_t count;
    size_t capacity;
    double seconds;
    double cpu_seconds;
    const char *error; /* whole lines; NULL when every source was compiled */
};

/* `call` has the settings, a parsed request, the query for a backend and a scratch folder. */
struct build build_kernels(const struct call *call);

#endif
