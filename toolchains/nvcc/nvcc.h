/* nvcc as a dialect and as a backend. */
#ifndef CUDACC_TOOLCHAINS_NVCC_NVCC_H
#define CUDACC_TOOLCHAINS_NVCC_NVCC_H

#include "toolchains/toolchain.h"

#define NVCC_OPTIONS_FILE_MAX_DEPTH 32
#define NVCC_OPTIONS_FILES_MAX_SIZE ((size_t)64 << 20) /* all that one call reads */
#define NVCC_LAST_LINKING_PHASE 2                      /* the precedence of --lib */

extern const struct option_table nvcc_options;
extern const struct rendering_table nvcc_renderings;

/* Fills request->arguments from request->args, options files and the NVCC_* variables. */
void nvcc_read_arguments(struct request *request);
void nvcc_parse(struct request *request);
/* What a dependency file for this source names as its target. */
const char *nvcc_dependency_target(const struct request *request, const char *source);

/* The operations of struct toolchain, for a request in nvcc's own dialect. */
const char *nvcc_plan(const struct request *request, const struct backend *backend,
                      struct plan *plan);
int nvcc_report_failure(const struct request *request, const struct backend *backend,
                        const struct step *step, struct process_exit exit, struct buffer *err);

/* The operations of struct toolchain that have to do with translation. */
bool nvcc_preprocessed_form(const struct failed_compile *failure, enum source_side side,
                            struct preprocessed_form *form);
void nvcc_describe(const struct request *request, struct intent *intent);
const char *nvcc_banner(const struct backend *backend);
void nvcc_print_steps(const struct backend *backend, const struct plan *plan, struct buffer *text);
void nvcc_check(struct intent *intent);
void nvcc_render(const struct backend *backend, struct plan *plan);

#endif
