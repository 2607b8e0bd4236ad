/* Option tables: everything known about one option of one compiler is one row. */
#ifndef CUDACC_TOOLCHAINS_OPTIONS_H
#define CUDACC_TOOLCHAINS_OPTIONS_H

#include "support/text.h"

/* Just past the last item, also when there is none and `items` is NULL. */
#define END_OF(items, count) ((count) == 0 ? (items) : (items) + (count))

enum option_form {
    OPTION_FLAG,  /* no value */
    OPTION_VALUE, /* one value */
    OPTION_LIST,  /* comma-separated values */
    /* Only in the dialects that follow gcc, where a VALUE may be either of these. */
    OPTION_ATTACHED, /* the rest of the word, which may be nothing */
    OPTION_SEPARATE, /* the next word */
};

/* What an option means to the cache. With none of these it is simply part of the key. */
enum option_trait {
    OPTION_UNKEYED = 1 << 0,    /* cannot change what is in any output */
    OPTION_PATH = 1 << 1,       /* its values are paths, which the path map may relocate */
    OPTION_QUERY = 1 << 2,      /* nothing is compiled to a file: the compiler replaces us */
    OPTION_UNPLANNED = 1 << 3,  /* measures or depends on the compiler's own run of the steps */
    OPTION_STEPS_ONLY = 1 << 4, /* steps are cached, but not the whole call */
    OPTION_JOINS = 1 << 5,      /* the value may follow the short name directly, as in -O3 */
};

/* What an argument means to a bundle, which repeats the call away from its source tree. */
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

/* Where an option makes the call stop, for a dialect whose rows say so. */
struct phase {
    unsigned precedence; /* of several phases on one command line, the highest counts; 0 for none */
    const char *output;  /* a suffix for each source, or the name of the one file; or NULL */
};

struct option {
    const char *long_name; /* with its dashes */
    const char *short_name;
    enum option_form form;
    unsigned traits;
    /* For other backends: the phrases that it stands for (intent_state), "" or NULL. */
    const char *means;
    const char *why; /* the reason for "" or NULL */
    enum argument_role role;
    struct phase phase;
    const char *implied_flag; /* that stays when a bundle replaces a ROLE_PHASE, or NULL */
};

/* Every row has one of these three after its traits. */
#define MEANS(phrases) .means = (phrases)
#define HARMLESS(reason) .means = "", .why = (reason)
#define NOT_PORTABLE(reason) .why = (reason)
/* Some have one of these too. */
#define ROLE(name) .role = ROLE_##name
#define PHASE(precedence, output) ROLE(PHASE), .phase = {precedence, output}

struct option_table {
    const struct option *rows;
    size_t count;
};

/* One option or input file of a command line. */
struct argument {
    const struct option *option; /* NULL for an input file or an unknown option */
    struct strvec words;         /* as typed */
    struct strvec values;        /* with lists split and quoting removed; an input's path */
    bool is_input;
};

struct argument_list {
    struct argument *items;
    size_t count;
    size_t capacity;
};

/* A zeroed argument, valid until the next is added. */
struct argument *arguments_add(struct argument_list *list);
enum argument_role argument_role(const struct argument *argument);
/* The last use of the option with that long name, or NULL. */
const struct argument *arguments_last(const struct argument_list *list, const char *long_name);
/* Its last value, or NULL. */
const char *arguments_value(const struct argument_list *list, const char *long_name);

#endif
