/* The step record: one run of one tool, as plain data. A toolchain's planner fills it in, and the
 * driver hashes, schedules, retries, sends away and bundles it. All of it lives in the arena.
 *
 * A step declares only the files that pass between steps. Whatever else it reads or fails to find
 * (sources, headers, libraries, the programs it starts) is seen while it runs; see observer.h. */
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
    STEP_LINK,     /* or archive */
    STEP_WHOLE,    /* a compiler's own driver, with its steps out of our sight */
    STEP_INTERNAL, /* `builtin` rather than a tool */
    STEP_KIND_COUNT
};

struct step_output {
    const char *path;        /* where the tool writes: in the plan's folder, or else in place */
    const char *destination; /* where the user wants it; NULL for an intermediate file */
    const char *alias;       /* its name in diagnostics, when that differs from `path` */
    bool names_folder;       /* text that names the plan's folder, which is edited out */
    bool discarded;          /* nothing reads it, so it is not stored and need not exist */
};

/* How a shortcut in the plan turned out. */
enum step_verdict {
    STEP_HOLDS,
    STEP_REFUTED, /* the call is planned again, without shortcuts */
};

struct step {
    enum step_kind kind;
    const char *tool;   /* for people and rules: "cicc", "ptxas" */
    const char *arch;   /* "sm_80", "compute_80"; NULL on the host side */
    const char *source; /* the user's source that this step works towards, or NULL */
    struct strvec argv;
    struct strvec env;    /* as in process_options */
    struct strvec inputs; /* paths that earlier steps write, which is what orders the steps */
    struct step_output *outputs;
    size_t output_count;
    size_t output_capacity;
    const char *echo; /* printed on stderr ahead of the step's own output, or NULL */

    bool uncached;       /* it runs every time */
    bool must_be_silent; /* it is part of a shortcut, which a diagnostic from it refutes */
    bool reads_source;   /* it preprocesses `source`, so that reading the clock means __TIME__ */
    /* What `argv` is in the key, when they differ. */
    struct strvec key_argv;
    /* Reduces an input to the bytes that can affect the outputs, or returns false to keep it whole.
     * Diagnostics might quote the rest, so a step keyed this way is stored only when silent. */
    bool (*reduce_input)(const struct step *step, const char *path, struct buffer *reduced);
    /* Whether the outputs just made hold the plan's `call_id`, and so serve no other call. */
    bool (*shows_call_id)(const struct step *step);
    /* What getpid answers in the tool, for one that writes it into its output; or 0. */
    unsigned fixed_pid;
    /* A cheaper command with the same inputs and outputs, except that it writes unoptimised IR to
     * `probed_output`. Equal IR means an equal `probed_output` from `argv`. Empty for none. */
    struct strvec probe_argv;
    const char *probed_output;
    /* Takes out of an input what would change the IR but not `probed_output`. */
    void (*flatten_input)(struct buffer *text);
    /* Reads all that must be equal from the files of a probe that has run. */
    bool (*read_probe)(const struct step *probe, struct buffer *text);
    /* With `reads_source`: a command that preprocesses it to `probed_output`, and the texts there
     * that make the IR no guide. NULL-terminated. */
    struct strvec preprocess_argv;
    const char *const *probe_blockers;

    /* A command that needs no `input`, but writes what it takes that to be to `output`; or NULLs.
     */
    struct {
        const char *input;
        const char *output;
        struct strvec argv;
    } guess;

    /* For STEP_INTERNAL. It may print to `out`. */
    enum step_verdict (*builtin)(const struct step *step, struct buffer *out);
    const void *builtin_data;
};

/* Steps in the order that the compiler would run them and print their diagnostics. */
struct plan {
    /* Set by the driver before planning. */
    struct path_map paths; /* its ROOT_PLAN is private and empty */
    const char *call_id;   /* differs between calls whose objects may be linked together */
    bool shortcuts;        /* steps may be rearranged in ways that a builtin later checks */
    bool late_binding;     /* the host side may be compiled before the fatbin exists */
    /* Runs the compiler to ask for its plan, noting what it reads for the whole-call key. */
    struct process_exit (*ask)(const struct plan *plan, const struct strvec *argv,
                               const struct strvec *env, struct buffer *out, struct buffer *err);
    void *driver_state;

    struct step *steps;
    size_t count;
    size_t capacity;
    struct buffer preamble;  /* the compiler driver's own warnings, for stderr */
    struct strvec variables; /* variables of our environment that the planner read */
};

/* "preprocess", "front-end", "device-compile", ...: the names in rules, reports and JSON. */
const char *step_kind_name(enum step_kind kind);
/* "ptxas for sm_80" */
const char *step_title(const struct step *step);
/* Whether one of its arguments matches one of the NULL-terminated shell patterns. */
bool step_has_argument(const struct step *step, const char *const *patterns);
/* The result is valid until the next output is added. */
struct step_output *step_add_output(struct step *step, const char *path, const char *destination);

/* An empty plan for people to read: it asks no compiler, and writes its files in place. */
struct plan plan_preview(void);
const char *plan_folder(const struct plan *plan);
/* A zeroed step at `index` (plan->count appends). Pointers to steps are valid until the next. */
struct step *plan_insert(struct plan *plan, size_t index, enum step_kind kind);
/* The index of the last step before `before` that writes `path`, or plan->count. */
size_t plan_producer(const struct plan *plan, size_t before, const char *path);
/* Declares an output that reaches `destination` atomically once the plan has succeeded, and returns
 * the private path that the tool must write instead. It has the same base name. */
const char *plan_stage_output(const struct plan *plan, struct step *step, const char *destination);

#endif
