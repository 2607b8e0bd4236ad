/* cudacc-tools: what `cudacc COMMAND` runs. */
#include "driver/commands/commands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name, usage, summary) command_##name,
static int (*const functions[])(const struct config *,
                                const struct strvec *) = {COMMANDS(FUNCTION)};

int main(int argc, char **argv)
{
    const struct command *command = commands_find(argc < 2 ? "help" : argv[1]);
    if (command == NULL)
        return EXIT_USAGE;
    struct strvec args = strvec_from(argc < 2 ? TEXTS(NULL) : (const char *const *)argv + 2);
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
