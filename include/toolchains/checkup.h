/* Small experiments on compilers and their files, for `cudacc doctor` and for advice. */
#ifndef CUDACC_TOOLCHAINS_CHECKUP_H
#define CUDACC_TOOLCHAINS_CHECKUP_H

#include "toolchains/toolchain.h"

#include <stdint.h>

/* The arguments for cudacc that compile and link a kernel, into the working folder. */
struct strvec checkup_arguments(void);
/* Those that compile it to `object`, in the request's dialect and with its C++ standard and host
 * compiler. A toolkit that the request names is left out unless `keeps_toolkit`. */
struct strvec checkup_arguments_like(const struct request *request, bool keeps_toolkit,
                                     const char *object);

/* The installed compilers that nvcc might take for the host side, likeliest first. */
struct strvec checkup_host_compilers(void);
/* The flags that make nvcc take one. */
struct strvec checkup_host_compiler_flags(const char *path);

/* What a user must do for such a call to take another toolkit or compiler: "set ...", "call ...".
 * `intent` describes the call's request. */
const char *checkup_way_to_toolkit(const struct backend_query *query, const struct backend *current,
                                   const struct intent *intent, const struct toolkit *toolkit);
const char *checkup_way_to_compiler(const struct backend_query *query,
                                    const struct toolchain *dialect, const struct backend *other);

enum ptx_fit {
    PTX_UNKNOWN, /* the step is no ptxas, or that could not be asked */
    PTX_FITS,
    PTX_EXCEEDS,
};

/* Whether `arch` ("90a") has all the instructions in a step's input. ptxas only parses a copy,
 * which is written in `folder`. */
enum ptx_fit checkup_ptx_fit(const struct step *step, const char *arch, const char *folder);
/* The bytes of fatbins in the objects and static libraries that a link names. */
uint64_t checkup_device_code_size(const struct intent *intent, const struct toolkit *toolkit);

#endif
