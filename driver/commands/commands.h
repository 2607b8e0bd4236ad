/* The subcommands, which live in the cudacc-tools helper so that a compile never loads their
 * libraries. Each takes the words after its name, and returns the exit status. */
#ifndef CUDACC_DRIVER_COMMANDS_COMMANDS_H
#define CUDACC_DRIVER_COMMANDS_COMMANDS_H

#include "driver/config/config.h"

#define EXIT_USAGE 2

/* Every command: its name, what follows the name, and a summary. command_NAME carries it out. */
#define COMMANDS(X)                                                                                \
    X(run, "[--] COMMAND [ARG...]", "run a build, with cudacc in place of nvcc and ptxas")         \
    X(env, "[--json]", "print the shell commands that do the same for the rest of a session")      \
    X(doctor, "[--json]", "list the compilers and toolkits found, and try each compiler")          \
    X(translate, "[--json] [--from DIALECT] [--to BACKEND] -- ARGS | --table",                     \
      "show what a command line becomes on another compiler")                                      \
    X(compare, "[--json] [--with COMPILER] [--] [COMPILER] ARGS",                                  \
      "build a command on two compilers, and compare their kernels")                               \
    X(stats, "[--json] [--zero] [--check]", "show hits, misses, time saved, size and rescues")     \
    X(explain, "[--json] [--all | FILE]", "say why a file was compiled again")                     \
    X(trace, "[--json] [-o FILE]",                                                                 \
      "show where the last build's time went, and write a trace for Perfetto")                     \
    X(bundle,                                                                                      \
      "list [--json]\n"                                                                            \
      "       cudacc bundle show [--json] [BUNDLE]\n"                                              \
      "       cudacc bundle replay [--json] [--all] [--with COMPILER] [--from PLACE] "             \
      "[--source FILE] "                                                                           \
      "[BUNDLE]\n"                                                                                 \
      "       cudacc bundle export [--json] [--redact] [--source FILE] [--time-limit TIME] "       \
      "-o FILE [BUNDLE]\n"                                                                         \
      "       cudacc bundle reduce [--json] [--with COMPILER] [--time-limit TIME] [-o FILE] "      \
      "[BUNDLE]",                                                                                  \
      "list, show, replay, reduce or export the bundles of compiler failures")                     \
    X(clean, "[--json] [--keep SIZE]", "empty the cache, or shrink it to a size")                  \
    X(config, "[--json] [KEY]", "show each setting and where it came from, and check the files")   \
    X(flush, "[--check] [--timeout TIME] [--json]",                                                \
      "wait until uploads to the shared cache have finished")                                      \
    X(version, "[--json]", "show cudacc's own version")                                            \
    X(help, "[COMMAND]", "show this list, or how to use a command")

#define DECLARE_COMMAND(name, usage, summary)                                                      \
    int command_##name(const struct config *config, const struct strvec *args);
COMMANDS(DECLARE_COMMAND)

struct command {
    const char *name;
    const char *usage;
    const char *summary;
};

/* Ends with a row that has no name. */
extern const struct command commands[];

/* NULL, once it has said so and suggested the nearest. */
const struct command *commands_find(const char *name);
/* Reports a mistake in the arguments along with the command's usage, and returns EXIT_USAGE. */
int commands_usage_error(const char *name, const char *mistake);

/* False, once it has said so, when there is no cache folder. */
bool commands_need_cache(const struct config *config);

/* An option of a command. Exactly one of `given` and `value` is set. */
struct command_option {
    const char *name;
    bool *given;
    const char **value; /* from `NAME VALUE` or `NAME=VALUE` */
};

/* Sorts `args` into `options` (ended by a row with no name) and up to `max_operands` other words.
 * False once it has reported a mistake. */
bool commands_parse(const char *name, const struct strvec *args,
                    const struct command_option *options, size_t max_operands,
                    struct strvec *operands);

#endif
