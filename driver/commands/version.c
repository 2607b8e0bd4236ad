#include "cache/entry.h"
#include "driver/commands/commands.h"
#include "driver/commands/report.h"

#include <stdio.h>
#include <stdlib.h>

int command_version(const struct config *config, const struct strvec *args)
{
    (void)config;
    bool json = false;
    const struct command_option options[] = {{"--json", &json, NULL}, {0}};
    if (!commands_parse("version", args, options, 0, NULL))
        return EXIT_USAGE;
    if (json)
        report_json(
            json_pack("{ss si}", "version", CUDACC_VERSION, "entry_format", ENTRY_FORMAT_VERSION));
    else
        puts("cudacc " CUDACC_VERSION);
    return EXIT_SUCCESS;
}
