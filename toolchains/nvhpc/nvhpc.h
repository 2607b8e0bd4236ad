/* nvc++, of the NVIDIA HPC SDK, as a dialect and as a backend. All of it follows NVIDIA's manuals
 * and public logs; it has not been run against the real compiler. */
#ifndef CUDACC_TOOLCHAINS_NVHPC_NVHPC_H
#define CUDACC_TOOLCHAINS_NVHPC_NVHPC_H

#include "toolchains/translation.h"

#define NVHPC_TOOLKIT_SETTING "NVHPC_CUDA_HOME="
#define NVHPC_HOME_SETTING "HOME="

extern const struct option_table nvhpc_options;
extern const struct rendering_table nvhpc_renderings;

bool nvhpc_preprocessed_form(const struct failed_compile *failure, enum source_side side,
                             struct preprocessed_form *form);
void nvhpc_describe(const struct request *request, struct intent *intent);
/* What makes it use the toolkit that the user named and the user's own rc files, if any. */
struct strvec nvhpc_environment(const struct backend *backend);
void nvhpc_check(struct intent *intent);
void nvhpc_render(const struct backend *backend, struct plan *plan);

#endif
