/* What a crash bundle must know of a compiler in order to repeat a call away from its source tree.
 */
#ifndef CUDACC_TOOLCHAINS_REPRODUCER_H
#define CUDACC_TOOLCHAINS_REPRODUCER_H

#include "toolchains/toolchain.h"

enum argument_role {
    ROLE_KEPT,           /* goes into every command as it is */
    ROLE_DROPPED,        /* names an output, or has been expanded */
    ROLE_INPUT,          /* a source, object or library file */
    ROLE_PHASE,          /* where the call stops */
    ROLE_TARGET,         /* a GPU architecture */
    ROLE_PREPROCESSOR,   /* of no use once the source is preprocessed */
    ROLE_INCLUDE_FOLDER, /* likewise, and these three name what a bundle must hold */
    ROLE_FORCED_INCLUDE,
    ROLE_LIBRARY_FOLDER,
    ROLE_LIBRARY,
    ROLE_INSTALLATION, /* a path that stays outside the bundle */
};

/* A name that ends in '*' also takes a value joined to it. */
struct role_spelling {
    const char *name;
    enum argument_role role;
    const char *implied_flag; /* the flag that stays when a ROLE_PHASE goes, or NULL */
};

enum source_side {
    SIDE_HOST,
    SIDE_DEVICE,
    SIDE_COUNT
};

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

struct reproducer_dialect {
    const char *compiler;                  /* the toolchain's name */
    const char *tracker;                   /* where its bugs are reported */
    const char *version_pattern;           /* its first group finds the version in --version */
    const struct role_spelling *spellings; /* first match first; ends with no name */
    unsigned self_contained_steps;         /* a bit for each kind that reads only its inputs */
    /* False when the source has no such side. */
    bool (*preprocessed_form)(const struct failed_compile *failure, enum source_side side,
                              struct preprocessed_form *form);
};

extern const struct reproducer_dialect nvcc_reproducer;
extern const struct reproducer_dialect clang_reproducer;
extern const struct reproducer_dialect nvhpc_reproducer;

/* NULL for an unknown name. */
const struct reproducer_dialect *reproducer_for(const char *compiler);
struct strvec reproducer_compiler_names(void);

struct sorted_argument {
    enum argument_role role;
    const char *implied_flag;
    const char *name; /* a spelling that takes one of `values` as the next word */
    struct strvec words;
    struct strvec values;
};

struct sorted_argument reproducer_sort(const struct reproducer_dialect *dialect,
                                       const struct argument *argument);

/* What a tool prints for --version, or "". */
const char *reproducer_version_text(const char *program, const struct strvec *env);
/* "13.0.88" from that text, or NULL. */
const char *reproducer_version(const struct reproducer_dialect *dialect, const char *version_text);
/* Where a failure of this step is reported, which for a toolkit's tool is not the compiler's. */
const char *reproducer_tracker(const struct reproducer_dialect *dialect, enum step_kind step);
/* Whether the folder holds a toolkit's or the system's headers, which come with the compiler. */
bool reproducer_is_installed_folder(const char *folder);

/* Whether a step needs this NAME=VALUE of its plan when it runs on its own. */
bool reproducer_is_step_variable(const char *setting);

/* Variables that add flags, which a parsed request already holds. NULL-terminated. */
extern const char *const reproducer_flag_variables[];
/* Variables that list include folders. NULL-terminated. */
extern const char *const reproducer_include_variables[];
/* All the variables that a bundle may record. NULL-terminated. */
extern const char *const reproducer_recorded_variables[];

#endif
