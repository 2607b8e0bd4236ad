/* clang as a dialect and as a backend. */
#ifndef CUDACC_TOOLCHAINS_CLANG_CLANG_H
#define CUDACC_TOOLCHAINS_CLANG_CLANG_H

#include "toolchains/translation.h"

extern const struct option_table clang_options;
extern const struct rendering_table clang_renderings;

bool clang_ir_form(const struct step *step, bool is_optimised, const char *file,
                   struct ir_form *form);
bool clang_preprocessed_form(const struct failed_compile *failure, enum source_side side,
                             struct preprocessed_form *form);
void clang_describe(const struct request *request, struct intent *intent);
bool clang_offloads_openmp(const struct intent *intent);
const char *clang_banner(const struct backend *backend);
void clang_print_steps(const struct backend *backend, const struct plan *plan, struct buffer *text);
struct strvec clang_find(const struct backend_query *query, bool all);
const char *clang_read_version(const char *text);
/* One that does not say is taken for the newest. */
unsigned clang_major_version(const struct backend *backend);

/* Appends the flags that tie clang to the backend's toolkit, and supply what it lacks for it. */
void clang_add_toolkit_flags(const struct backend *backend, struct strvec *argv);
/* The same for a command in clang's own dialect, where only what is needed is added. */
void clang_add_workarounds(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *link_env);
void clang_add_link_variables(const struct toolkit *toolkit, struct strvec *env);

/* The commands that `clang -###` printed. Its warnings are appended to `remarks`. */
struct clang_commands {
    struct strvec *items;
    size_t count;
    size_t capacity;
};
/* False when clang rejects the command. */
bool clang_ask_commands(const struct plan *plan, const struct strvec *argv,
                        struct clang_commands *commands, struct buffer *remarks);
/* Takes out of a -cc1 step what would keep calls from sharing it. A unit id that the user chose
 * is kept: it is how separate host and device compiles agree on names. */
void clang_generalise_step(const struct plan *plan, struct step *step, bool keeps_unit_id);
/* Gives a device pass its probe, where its options allow one. */
void clang_plan_probe(struct plan *plan, const struct step *step);
/* Lets a pass keep its output after an edit to comments or to the fatbin, and precompile its
 * prelude. */
void clang_plan_shortcuts(struct plan *plan, struct step *step);
/* Makes a device pass read its input, which is the source's IR, as clang does for -save-temps. */
void clang_resume_from_ir(struct step *step);
/* Gives each -cc1 step a dependency file of its own, and adds the steps that merge them. */
void clang_merge_dependencies(struct plan *plan);

const char *clang_plan(const struct request *request, const struct backend *backend,
                       struct plan *plan);

/* What the commands of one translation have in common. */
struct clang_build {
    const struct backend *backend;
    struct plan *plan;
    struct intent intent;
    struct toolkit_info info;
    struct target_list targets;
    unsigned version;
    const char *host_compiler;
    struct strvec host_library; /* from clang_add_host_library */
    bool in_place;              /* a flag makes files that are named after the output */
};

void clang_check(struct intent *intent);
void clang_render(const struct backend *backend, struct plan *plan);
struct step *clang_add_step(struct clang_build *build, enum step_kind kind, const char *program);
void clang_spell(const struct clang_build *build, unsigned place, struct strvec *argv);
/* Appends the flags that give clang the C++ library of the host compiler, which does the link. */
void clang_add_host_library(const struct clang_build *build, struct strvec *argv);
/* Appends the host compiler's warning flags, so that they mean to clang what they mean to that. */
void clang_add_host_warnings(const struct clang_build *build, unsigned side, struct strvec *argv);
/* Appends the flags for one side of a CUDA source. */
void clang_add_cuda_flags(const struct clang_build *build, unsigned side, const char *arch,
                          struct strvec *argv);
/* Appends the flags for a C or C++ source. */
void clang_add_plain_flags(const struct clang_build *build, bool is_c, struct strvec *argv);
/* Appends the targets and toolkit for OpenMP offloading, if there is any. */
void clang_add_offload_flags(const struct clang_build *build, struct strvec *argv);
/* The architecture nearest to `arch` that this clang knows and whose PTX also suits `arch`. */
const char *clang_known_arch(const struct clang_build *build, const char *arch);
/* Each of these adds steps that work on the intent's "object" terms. */
const char *clang_render_device_link(struct clang_build *build, const char *destination);
void clang_render_link(struct clang_build *build);
void clang_render_archive(struct clang_build *build);

#endif
