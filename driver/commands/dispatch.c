#include "driver/commands/commands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name, usage, summary) command_##name,
static int (*const functions[])(const struct config *,
                                const struct strvec *) = {COMMANDS(FUNCTION)};

int commands_dispatch(const struct strvec *words)
{
    const struct command *command = commands_find(words->count == 0 ? "help" : words->items[0]);
    if (command == NULL)
        return EXIT_USAGE;
    struct strvec args = strvec_copy(words);
    if (args.count > 0)
        strvec_remove(&args, 0);
    struct config config;
    config_load(&config);
    if (args.count == 1 && (strvec_contains(&args, "--help") || strvec_contains(&args, "-h"))) {
        args.items[0] = command->name;
        return command_help(&config, &args);
    }
    int status = functions[command - commands](&config, &args);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        text_notify("cannot write the output: %s", strerror(errno));
        status = EXIT_FAILURE;
    }
    for (size_t i = 0; i < config.problems.count; i++)
        text_notify("%s", config.problems.items[i]);
    return status;
}
