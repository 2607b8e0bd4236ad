#include "driver/commands/commands.h"
#include "driver/commands/report.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static void print_overview(void)
{
    printf("cudacc is a drop-in CUDA compiler driver with a cache.\n\n%s\n",
           report_styled(STYLE_HEADING, "Usage"));
    struct report_table usage = {.alignments = "ll"};
    REPORT_ROW(&usage, "cudacc ARGS", "compile, with a CUDA compiler's own arguments");
    REPORT_ROW(&usage, "cudacc COMPILER ARGS", "compile with that compiler, as a launcher");
    REPORT_ROW(&usage, "cudacc COMMAND [ARGS]", "run one of the commands below");
    report_print_table(&usage, "  ");

    printf("\n%s\n", report_styled(STYLE_HEADING, "Commands"));
    struct report_table table = {.alignments = "ll"};
    for (const struct command *command = commands; command->name != NULL; command++)
        REPORT_ROW(&table, command->name, command->summary);
    report_print_table(&table, "  ");
    puts("\n--help and --version answer as the compiler does, since build systems read them.\n"
         "See also 'cudacc help COMMAND', 'man cudacc' and 'man cudacc.conf'.");
}

int command_help(const struct config *config, const struct strvec *args)
{
    (void)config;
    struct strvec names = {0};
    if (!commands_parse("help", args, &(const struct command_option){0}, 1, &names))
        return EXIT_USAGE;
    if (names.count == 0) {
        print_overview();
        return EXIT_SUCCESS;
    }
    const struct command *command = commands_find(names.items[0]);
    if (command == NULL)
        return EXIT_USAGE;
    printf("usage: cudacc %s %s\n\n%c%s.\n", command->name, command->usage,
           toupper((unsigned char)command->summary[0]), command->summary + 1);
    return EXIT_SUCCESS;
}
