/* One descriptor for each tool that a step can run: all that cudacc knows of it, whichever compiler
 * planned the step. Lists are NULL-terminated, or NULL when empty. */
#ifndef CUDACC_TOOLCHAINS_TOOL_H
#define CUDACC_TOOLCHAINS_TOOL_H

#include "plan/step.h"

/* An option that names one of a tool's outputs. */
struct output_option {
    const char *option;
    const char *only_with; /* without this other option, it names an input */
    bool discarded;        /* as in step_output */
    bool names_folder;
};

/* How a device compiler's probes are read: see driver/reuse/cutoff.h. */
struct ir_reader {
    /* Appends all that must be equal, from the files of a probe that has run. With `is_whole`
     * it leaves nothing out, as in the keys of release 0.1.0. */
    bool (*read)(const struct step *probe, bool is_whole, struct buffer *text);
    /* Takes out of an input what would change the IR but not the output. */
    void (*flatten)(struct buffer *text);
    const char *const *line_flags; /* with these it would change the output too */
    const char *const *blockers;   /* texts in the preprocessed source that make the IR no guide */
};

/* A tool that reads one preprocessed input from start to end: see driver/snapshot/request.h. */
struct front_end {
    const char *module_id_option;
    const char *const *file_options;   /* whose value is a file's name */
    const char *const *source_options; /* whose value it reads only to make the module id */
    const char *const *path_flags;     /* make it complete and tidy the source's name */
    const char *const
        *unsuited_flags; /* let it see where in its input a line is, or how long a name */
};

struct tool {
    const char *name; /* a shell pattern */
    enum step_kind kind;
    bool is_in_toolkit; /* so that nvcc's planner knows it by its name */

    /* Its options. */
    const char *arch_option;
    const struct output_option *outputs; /* besides -o */

    /* Variables. Any other that it asks for is observed, but a script's are only guessed at. */
    const char *const *variables;            /* change its output; they are in every key */
    const char *const *tuning_variables;     /* the same, as patterns of NAME=VALUE */
    const char *const *diagnostic_variables; /* change only how its messages look */
    const char *const *side_file_variables;  /* make it write a file of its own */
    const char *const *observed_variables;   /* change its output, and no other tool's */

    /* What else its output may depend on. */
    const char *const *folder_flags;         /* put the working folder in it, perhaps compressed */
    const char *const *encoding_flags;       /* put paths in it where no search would find them */
    const char *const *encoded_folder_flags; /* the same, for the working folder alone */
    const char *const *processor_flags;      /* tune it for this machine */
    const char *const *inode_flags;          /* make it name things after its files' inodes */
    bool records_stamps;                     /* the size and time of each file that it looks at */
    /* For one whose calls to the C library do not show whether it expands a macro of the time. */
    const char *const *time_macros;
    /* Whether a step that `may_show_call_id` did, and so serves no other call. NULL: it did. */
    bool (*shows_call_id)(const struct step *step);

    /* Such a step as it is to run now that its inputs exist, so that other inputs give another id.
     */
    const struct step *(*tie_id_to_inputs)(const struct step *step, bool without_paths);

    /* Running it away from the sources: from a bundle, or on a worker. */
    bool reads_only_inputs;
    const struct sendable *sendable; /* NULL for one that is never sent */

    const struct ir_reader *ir;
    const struct front_end *front_end;
    /* A builtin's work. It may print to `out`. If it fails, the plan is not used. */
    bool (*run)(const struct step *step, struct buffer *out);
};

/* The descriptor with the step's name and kind, or else the usual one for that kind. */
const struct tool *tool_of(const struct step *step);
/* NULL unless it is one of the CUDA toolkit's own. */
const struct tool *tool_in_toolkit(const char *name);
/* Whether, with the step's options, a probe decides its output. */
bool tool_suits_probe(const struct step *step);
/* Whether the tests cover the shortcuts on this release of the step's tool. */
bool tool_is_tested(const struct plan *plan, const struct step *step);

#define SOURCE_DATE_VARIABLE "SOURCE_DATE_EPOCH"

enum variable_scope {
    VARIABLES_OF_ALL,
    VARIABLES_OF_TOOLKIT, /* less those that only host compilers read */
};

/* Those that are in the step's key. */
enum variable_scope tools_variable_scope(const struct step *step);
/* NAME=VALUE for each variable that is set, in `env` or our own, and can change an output. */
struct strvec tools_settings(const struct strvec *env, enum variable_scope scope);
/* Whether it is one of those for some tool, when it is set. */
bool tools_key_variable(const char *name);
/* Whether a variable is set that makes a tool write a file of its own. */
bool tools_have_side_file_variable(void);
struct strvec tools_diagnostic_variables(void);
/* Settings for every tool that runs as a step, such as turning off a second cache. */
extern const char *const tools_step_settings[];

/* Whether the step asks gcc or clang for debug information. */
bool host_step_has_debug_flag(const struct step *step);
/* Whether this flag changes which paths gcc or clang write into an object. */
bool host_flag_changes_paths(const char *flag);
/* Whether this flag makes gcc or clang write, or read, files named after the output. */
bool host_flag_has_side_files(const char *flag);
/* Mends the dependency file of a pass of clang, which lists a precompiled header's files first. */
bool dependencies_put_source_first(const struct step *pass);

/* Tells the cudacc-fatbinary helper which fatbinary it stands in front of. */
#define FATBINARY_VARIABLE "FATBINARY_BEHIND_CUDACC"
/* Turns the --image= of clang 19 and older into the --image3= that CUDA 13 insists on. */
void fatbinary_modernise(struct strvec *argv);

#endif
