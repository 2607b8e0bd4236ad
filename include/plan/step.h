/* The step record: one run of one tool, as plain data. A toolchain's planner fills it in, and the
 * driver hashes, schedules, retries, sends away and bundles it. All of it lives in the arena.
 *
 * A step declares only the files that pass between steps. Whatever else it reads or fails to find
 * (sources, headers, libraries, the programs it starts) is observed while it runs. */
#ifndef CUDACC_PLAN_STEP_H
#define CUDACC_PLAN_STEP_H

#include "plan/path_map.h"
#include "support/process.h"
#include "support/text.h"

enum step_kind {
    STEP_PREPROCESS,
    STEP_FRONT_END,       /* splits host from device code */
    STEP_DEVICE_COMPILE,  /* to PTX or IR */
    STEP_DEVICE_ASSEMBLE, /* PTX to cubin */
    STEP_FATBIN,
    STEP_DEVICE_LINK,
    STEP_HOST_COMPILE,
    STEP_HOST_ASSEMBLE,
    STEP_LINK,    /* or archive */
    STEP_WHOLE,   /* a compiler's own driver, with its steps out of our sight */
    STEP_BUILTIN, /* cudacc does it itself, and `argv` is only its parameters */
    STEP_KIND_COUNT
};

struct step_output {
    const char *path;        /* where the tool writes: in the plan's folder, or else in place */
    const char *destination; /* where the user wants it; NULL for an intermediate file */
    const char *alias;       /* its name in diagnostics, when that differs from `path` */
    bool names_folder;       /* text that names the plan's folder, which is edited out */
    bool discarded;          /* nothing reads it, so it is not stored and need not exist */
};

struct step {
    enum step_kind kind;
    const char *tool;   /* "cicc", "ptxas": with `kind`, it finds the descriptor (tool.h) */
    const char *arch;   /* "sm_80", "compute_80"; NULL on the host side */
    const char *source; /* the user's source that this step works towards, or NULL */
    struct strvec argv;
    struct strvec env;    /* as in process_options */
    struct strvec inputs; /* paths that earlier steps write, which is what orders the steps */
    struct step_output *outputs;
    size_t output_count;
    size_t output_capacity;
    const char *host_source; /* the input, from cudafe++, whose beginning gcc may precompile */
    const char *fatbin;      /* the input that a host compile only copies into its object */
    const char *echo;        /* printed on stderr ahead of the step's own output, or NULL */

    bool uncached;       /* it runs every time */
    bool must_be_silent; /* it is part of a shortcut, and if it prints, the call is planned again */
    bool reads_source;   /* it preprocesses `source`, so that reading the clock means __TIME__ */
    bool ignores_line_numbers; /* those in its inputs reach only its diagnostics */
    bool may_resume;           /* from a snapshot of its tool's front end */
    bool may_show_call_id;     /* its outputs may hold the plan's `call_id` */
    bool keys_all_variables;   /* as every step of release 0.1.0 did */
    struct strvec key_argv;    /* what stands for `argv` in the key, when they differ */
    unsigned fixed_pid;        /* what getpid answers in a tool that writes it out; or 0 */
};

#define STEP_LEAST_FIXED_PID (1 << 30) /* real ones end at 1 << 22 */

enum extra_purpose {
    EXTRA_PROBE,      /* writes unoptimised IR to the first output: see struct ir_reader */
    EXTRA_PREPROCESS, /* writes the preprocessed source to the first output */
    EXTRA_LINES,      /* preprocesses, with SOURCE_LINE_MARK for each use of __LINE__ */
    EXTRA_HEADER,     /* precompiles what the compiler includes before any source */
    EXTRA_GUESS,      /* writes what it takes one input to be, under another name, and uses that */
};

/* A variant of a step, which runs only if a strategy (driver/reuse) wants it. */
struct extra_step {
    enum extra_purpose purpose;
    const char *serves; /* the first output of the step that it is a variant of */
    struct step step;
};

/* A file of options that a compiler writes while it is asked for its plan is kept for the planner.
 */
#define PLAN_OPTIONS_SUFFIX ".optf"

/* How much of where a source's tokens stand can reach the outputs, apart from diagnostics. */
enum positions {
    POSITIONS_ALL,
    POSITIONS_LINE_BREAKS, /* which tokens share a line */
    POSITIONS_NONE,
};

/* Steps in the order that the compiler would run them and print their diagnostics. */
struct plan {
    /* Set by the driver before planning. */
    struct path_map paths; /* its ROOT_PLAN is private and empty */
    const char *call_id;   /* differs between calls whose objects may be linked together */
    bool shortcuts;        /* probes, guesses and late binding are allowed */
    bool late_binding;     /* the host side may be compiled before the fatbin exists */
    /* Runs the compiler to ask for its plan, noting what it reads for the whole-call key. */
    struct process_exit (*ask)(const struct plan *plan, const struct strvec *argv,
                               const struct strvec *env, struct buffer *out, struct buffer *err);
    void *driver_state;

    unsigned release;      /* of the compiler: CUDA 12.1 is 1201, and clang 19 is 19 */
    unsigned host_release; /* the major version of nvcc's host compiler if that is gcc, or 0 */
    enum positions positions;
    bool lacks_edits; /* of a preview: it leaves out steps that no shell can run */
    struct step *steps;
    size_t count;
    size_t capacity;
    struct {
        struct extra_step *items;
        size_t count;
        size_t capacity;
    } extras;
    struct strvec stale_files; /* to be removed before the steps run */
    struct buffer preamble;    /* the compiler driver's own warnings, for stderr */
    struct strvec variables;   /* variables of our environment that the planner read */
};

/* "preprocess", "front-end", "device-compile", ...: the names in rules, reports and JSON. */
const char *step_kind_name(enum step_kind kind);
/* "ptxas for sm_80" */
const char *step_title(const struct step *step);
/* Whether one of its arguments matches one of the NULL-terminated shell patterns. */
bool step_has_argument(const struct step *step, const char *const *patterns);
/* What follows the last `option`: the next word or, if it ends in "=", the same one's rest. */
const char *step_value(const struct step *step, const char *option);
/* The result is valid until the next output is added. */
struct step_output *step_add_output(struct step *step, const char *path, const char *destination);

/* An empty plan for people to read: it asks no compiler, and writes its files in place. */
struct plan plan_preview(void);
const char *plan_folder(const struct plan *plan);
/* A zeroed step at `index` (plan->count appends). Pointers to steps are valid until the next. */
struct step *plan_insert(struct plan *plan, size_t index, enum step_kind kind);
/* Adds a copy of the step, to be changed, as one of its extras. Valid until the next is added. */
struct step *plan_add_extra(struct plan *plan, const struct step *step, enum extra_purpose purpose);
/* NULL when the step has no such extra. */
const struct step *plan_extra(const struct plan *plan, const struct step *step,
                              enum extra_purpose purpose);
void plan_drop_extras(struct plan *plan, const struct step *step);
/* The index of the last step before `before` that writes `path`, or plan->count. */
size_t plan_producer(const struct plan *plan, size_t before, const char *path);
/* Declares an output that reaches `destination` atomically once the plan has succeeded, and returns
 * the private path that the tool must write instead. It has the same base name. */
const char *plan_stage_output(const struct plan *plan, struct step *step, const char *destination);

#endif
