/* Carrying out a request on a backend that speaks another dialect. */
#ifndef CUDACC_TOOLCHAINS_TRANSLATION_H
#define CUDACC_TOOLCHAINS_TRANSLATION_H

#include "toolchains/toolchain.h"

/* Returns NULL, or a message that names the option that the backend refuses. */
const char *translation_check(const struct request *request, const struct backend *backend,
                              struct intent *intent);
/* Changes the route that the dialect chose for its own compiler into the one for this backend. */
void translation_route(struct request *request, const struct backend *backend);

/* Appends the commands, or answers a question such as --version. Without plan->ask it is a preview
 * for people to read, whose outputs are written in place. */
void translation_render(const struct request *request, const struct backend *backend,
                        struct plan *plan);
/* Appends a line for each of the plan's commands. */
void translation_print_commands(const struct plan *plan, struct buffer *text);
/* False unless the preview is one command. */
bool translation_plain_command(const struct request *request, const struct backend *backend,
                               struct strvec *argv, struct strvec *env);
/* The backend's intent, with its paths relocated by the plan's map. */
struct intent translation_relocated_intent(const struct backend *backend, const struct plan *plan);
/* Declares a step's output, and returns the path that its tool must write. */
const char *translation_output(const struct plan *plan, struct step *step, const char *destination);
/* The compiler for C, C++ and links: the one that was asked for, else g++; or NULL. */
const char *translation_host_compiler(const struct intent *intent);

/* What a library is known to do differently on this backend, if the file is its header; or NULL. */
const char *translation_library_warning(const struct backend *backend, const char *file);

/* One image of a fatbin. */
struct target {
    const char *arch; /* what the source is compiled for: "80", "90a" */
    const char *code; /* what that PTX is assembled for; NULL when the image is the PTX */
};

struct target_list {
    struct target *items;
    size_t count;
    size_t capacity;
};

/* A "target" term is ARCH:CODE, ARCH:ptx, native, all or all-major. With none, it is the toolkit's
 * default. This refuses an arch or code that is not a number with perhaps an a or f. */
void targets_state(struct intent *intent, const char *arch, const char *code, const char *origin);
/* Refuses targets that do not fit the one image of a PTX or cubin file. */
void targets_check(struct intent *intent);
/* For "native" it asks the GPUs, and adds to `warnings` when there are none. */
struct target_list targets_resolve(const struct intent *intent, const struct toolkit *toolkit,
                                   const struct toolkit_info *info, struct buffer *warnings);
/* The distinct `arch` values, in rising order. */
struct strvec targets_archs(const struct target_list *targets);
unsigned target_number(const char *arch);

/* The manual's tables of every option on every other backend, in Markdown. */
const char *translation_reference(void);
/* What it shows where a backend has no row for an option. */
#define TRANSLATION_MISSING_ROW "**no translation**"

#endif
