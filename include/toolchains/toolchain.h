/* What the driver may ask about compilers. Only toolchains/ knows their names and spellings. */
#ifndef CUDACC_TOOLCHAINS_TOOLCHAIN_H
#define CUDACC_TOOLCHAINS_TOOLCHAIN_H

#include "toolchains/intent.h"
#include "toolchains/request.h"
#include "toolchains/tool.h"
#include "toolchains/toolkit.h"

/* An installed compiler, chosen to carry out a request. */
struct backend {
    const struct toolchain *toolchain;
    const char *path;        /* as it must be run; its contents are observed, not trusted */
    struct strvec key_words; /* anything else about the choice that can change outputs */

    /* The toolkit that it is paired with; NULL when it is left to find its own. */
    const struct toolkit *toolkit;
    const struct intent *intent; /* the request in neutral terms, if it is in another's dialect */
    const char *cache_dir;       /* as in the query */
};

struct backend_list {
    struct backend *items;
    size_t count;
    size_t capacity;
};

/* The settings that bear on the choice. */
struct backend_query {
    const char *compiler;  /* named on the command line or by our link's name; or NULL */
    bool is_launcher;      /* `compiler` came from the command line */
    const char *backend;   /* the setting: "auto", a kind of compiler, a name or a path */
    const char *cuda_path; /* the setting, or NULL */
    const char *cache_dir; /* where answers such as --version are remembered, or NULL */
};

enum source_side {
    SIDE_HOST,
    SIDE_DEVICE,
    SIDE_COUNT
};

/* A compile that a bundle is to repeat. */
struct failed_compile {
    const struct request *request; /* in the compiler's own dialect */
    const char *source;
    const struct step *step;
    const struct step *producer; /* the device compile that feeds `step`, or NULL */
};

/* How one side of a source is preprocessed to stdout, and compiled from there. */
struct preprocessed_form {
    const char *suffix;
    struct strvec preprocess;
    const char *unwanted; /* the start of flags that preprocessing must not see, or NULL */
    struct strvec compile;
    struct strvec target; /* in place of the call's architectures; empty keeps the first of them */
    bool repeats_step;    /* compiling it does just what the failed step did */
};

/* How a step is split at its IR. The last two run in the folder of the IR's file. */
struct ir_form {
    struct strvec emit;
    struct strvec compile;       /* the compiler's arguments for the rest of the step */
    const char *backend_command; /* the same for people, with the backend's own tools */
};

/* A compiler. It is both a dialect, in which command lines are written, and a kind of backend. */
struct toolchain {
    const char *name;

    /* Knowing it. The patterns are fnmatch's, with FNM_EXTMATCH. */
    const char *program;                  /* its name on PATH */
    const char *program_pattern;          /* of all its names */
    const char *const *argument_patterns; /* of words that only it takes; NULL-terminated */
    /* The paths at which it is, best first. Unless `all` are wanted, it may stop at one. */
    struct strvec (*find)(const struct backend_query *query, bool all);
    /* "13.0.88" from its --version; NULL when that comes from another program of the same name. */
    const char *(*read_version)(const char *text);
    bool is_part_of_toolkit; /* so that a toolkit has just one */
    /* Returns NULL, or why the backend cannot be used. */
    const char *(*pair_with_toolkit)(const struct request *request,
                                     const struct backend_query *query, struct backend *backend);
    /* What `cudacc doctor` must say that it cannot do, or NULL. Optional. */
    const char *(*caveat)(const struct backend *backend);

    /* Reading its dialect. */
    const struct option_table *options;
    /* Fills in a request that has `dialect`, `args` and `paths`. It starts no process. */
    void (*parse)(struct request *request);
    void (*describe)(const struct request *request, struct intent *intent);
    /* What the compiler would answer to --version, were `backend` that compiler. */
    const char *(*banner)(const struct backend *backend);
    /* Appends what it would print of its steps when asked to. NULL for a line a step. */
    void (*print_steps)(const struct backend *backend, const struct plan *plan,
                        struct buffer *text);

    /* Running it. */
    const char *dry_run_flag; /* that makes it print its steps, or NULL */
    /* In its dialect, those that make ptxas report on each kernel, under the name that gcc gives
     * it. */
    struct strvec (*comparison_flags)(const struct backend *backend);
    /* Appends the steps. Returns NULL, or the reason (reasons.h) to run the plain command. */
    const char *(*plan)(const struct request *request, const struct backend *backend,
                        struct plan *plan);
    /* Adds to a plain command in its own dialect what it needs for its toolkit. Optional. */
    void (*adjust_command)(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *env);
    /* Appends what the compiler's driver would print after this step failed, and returns the
     * status that it would exit with. NULL when that is nothing, and the step's status. */
    int (*report_failure)(const struct request *request, const struct backend *backend,
                          const struct step *step, struct process_exit exit, struct buffer *err);

    /* Running it for another dialect. */
    const struct rendering_table *renderings;
    /* Refuses, in the intent, combinations of terms that the table lets through. */
    void (*check)(struct intent *intent);
    /* Appends the commands for backend->intent, as a user would type them. */
    void (*render)(const struct backend *backend, struct plan *plan);
    const char *why_not_a_rescue; /* why it may not stand in for another that failed, or NULL */

    /* Recovering from its bugs, and reporting them. */
    const char *rules_of; /* the compiler whose fallback rules it follows, if not its own */
    /* False unless the step compiles by way of IR. `file` is absolute. Optional. */
    bool (*ir_form)(const struct step *step, bool is_optimised, const char *file,
                    struct ir_form *form);
    /* False when the source has no such side. */
    bool (*preprocessed_form)(const struct failed_compile *failure, enum source_side side,
                              struct preprocessed_form *form);
};

extern const struct toolchain nvcc_toolchain;
extern const struct toolchain clang_toolchain;
extern const struct toolchain nvhpc_toolchain;
/* It is never translated, and never chosen for a command in another dialect. */
extern const struct toolchain ptxas_toolchain;
/* The others, best first. NULL-terminated. */
extern const struct toolchain *const toolchains[];

/* The one whose `name` that is, or NULL. */
const struct toolchain *toolchain_named(const char *name);
/* The kind of compiler that a program's name or path suggests, or NULL. */
const struct toolchain *toolchain_for_program(const char *program);
/* Whether it is a compiler that knows nothing of CUDA, such as g++; or another cache. */
bool program_is_host_compiler(const char *program);
bool program_is_launcher(const char *program);
/* Whether a CUDA source, a flag that only a CUDA compiler takes, or a file of flags is among them.
 */
bool arguments_involve_cuda(const struct strvec *args);
/* The dialect that the arguments are written in; nvcc's when nothing says otherwise. */
const struct toolchain *toolchain_for_arguments(const struct strvec *args);

/* Chooses the compiler, never cudacc itself, and may limit the request's route. On the way to a hit
 * it starts no process. Returns NULL, or a message that says where it looked. */
const char *backend_choose(struct request *request, const struct backend_query *query,
                           struct backend *backend);
/* Whether the setting names one program, rather than a kind of compiler. */
bool backend_is_named(const struct backend_query *query);
/* What is wrong with the setting, if it cannot have been meant as a compiler; else NULL, also for
 * a compiler that is merely missing. It may start a process. */
const char *backend_setting_mistake(const struct backend_query *query);
/* A line for the user if the choice was left to cudacc and CUDA_HOME has another nvcc; or NULL. */
const char *backend_cuda_home_warning(const struct request *request,
                                      const struct backend_query *query,
                                      const struct backend *backend);
/* By the program's name if that says enough, else by its banner. NULL when it is no CUDA compiler.
 */
const struct toolchain *backend_kind(const char *path, const struct backend_query *query);
/* Every compiler that can be found, best first. They are not yet ready for a request. */
struct backend_list backend_list_installed(const struct backend_query *query);
/* Makes one of those ready to plan the request. Returns NULL, or why it refuses. */
const char *backend_prepare(const struct request *request, const struct backend_query *query,
                            struct backend *backend);
/* The other compilers that would compute the same answers from the request, best first and ready.
 * `refusals`, unless NULL, gets a line for each one that is left out. */
struct backend_list backend_alternatives(const struct request *request,
                                         const struct backend_query *query,
                                         const struct backend *current, struct strvec *refusals);
/* The one command that carries the request out without a plan. False when there is none. */
bool backend_plain_command(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *env);
/* "22.1.8"; NULL when it does not run, or is not that kind of compiler. */
const char *backend_version(const struct backend *backend);
/* "clang 22.1.8" */
const char *backend_title(const struct backend *backend);
/* Where compilers were looked for and what to install, as lines for people. */
const char *backend_search_advice(void);

/* The compilers that outer calls of cudacc are running, as a PATH-like list. When it is set, this
 * call came back through a wrapper: it must choose none of them, and just runs its choice. */
#define BACKEND_CHAIN_VARIABLE "CUDACC_CALL_CHAIN"

#endif
