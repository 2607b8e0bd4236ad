/* nvcc as a dialect and as a backend. */
#ifndef CUDACC_NVCC_H
#define CUDACC_NVCC_H

#include "toolchain.h"

#define NVCC_OPTIONS_FILE_MAX_DEPTH 32
#define NVCC_OPTIONS_FILES_MAX_SIZE ((size_t)64 << 20) /* all that one call reads */

extern const struct option nvcc_options[];
extern const size_t nvcc_option_count;

/* Splits the text of an options file or of NVCC_APPEND_FLAGS. False for a stray quote. */
bool nvcc_split_words(const char *text, struct strvec *words);
/* Fills request->arguments from request->args, options files and the NVCC_* variables. */
void nvcc_read_arguments(struct request *request);
void nvcc_parse(struct request *request, const char *base_dir);
/* What a dependency file for this source names as its target. */
const char *nvcc_dependency_target(const struct request *request, const char *source);

/* The operations of struct toolchain, for a request in nvcc's own dialect. */
const char *nvcc_plan(const struct request *request, const struct backend *backend,
                      struct plan *plan);
int nvcc_report_failure(const struct request *request, const struct backend *backend,
                        const struct step *step, struct process_exit exit, struct buffer *err);

#endif
