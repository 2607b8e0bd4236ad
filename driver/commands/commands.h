/* The subcommands, which live in the cudacc-tools helper so that a compile never loads their
 * libraries. Each takes the words after its name, and returns the exit status. */
#ifndef CUDACC_DRIVER_COMMANDS_COMMANDS_H
#define CUDACC_DRIVER_COMMANDS_COMMANDS_H

#include "driver/config/config.h"

#define EXIT_USAGE 2

struct command {
    const char *name;
    int (*run)(const struct config *config, const struct strvec *args);
    const char *usage; /* what follows the name */
    const char *summary;
};

/* Ends with a row that has no name. */
extern const struct command commands[];

/* Runs the command that the first word names. `cudacc NAME --help` is answered here. */
int commands_dispatch(const struct strvec *words);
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

int command_clean(const struct config *config, const struct strvec *args);
int command_config(const struct config *config, const struct strvec *args);
int command_explain(const struct config *config, const struct strvec *args);
int command_flush(const struct config *config, const struct strvec *args);
int command_help(const struct config *config, const struct strvec *args);
int command_stats(const struct config *config, const struct strvec *args);
int command_trace(const struct config *config, const struct strvec *args);
int command_version(const struct config *config, const struct strvec *args);

int command_bundle(const struct config *config, const struct strvec *args);
int command_doctor(const struct config *config, const struct strvec *args);
int command_translate(const struct config *config, const struct strvec *args);

#endif
