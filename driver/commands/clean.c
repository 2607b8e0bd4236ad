#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/config/config.h"
#include "driver/snapshot/pool.h"
#include "support/file.h"
#include "support/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int command_clean(const struct config *config, const struct strvec *args)
{
    bool json = false;
    const char *keep = "0";
    const struct command_option options[] = {{"--json", &json, NULL}, {"--keep", NULL, &keep}, {0}};
    if (!commands_parse("clean", args, options, 0, NULL))
        return EXIT_USAGE;
    uint64_t keep_bytes = 0;
    if (!units_parse_size(keep, &keep_bytes))
        return commands_usage_error("clean", text_format("'%s' is not " UNITS_SIZE_HINT, keep));
    if (!commands_need_cache(config))
        return EXIT_FAILURE;
    if (file_exists(config->dir) && access(config->dir, W_OK) != 0) {
        text_notify("cannot clean %s: %s", config->dir, strerror(errno));
        return EXIT_FAILURE;
    }

    const struct store store = config_store(config);
    report_progress(text_format("Cleaning %s...", config->dir));
    const size_t ended = pool_empty(pool_path(config->dir));
    const struct store_usage removed = store_trim(&store, keep_bytes);
    const struct store_usage left = store_measure(&store);
    report_progress(NULL);
    if (json)
        report_json(json_pack("{sI sI sI sI sI}", "removed_entries", (json_int_t)removed.entries,
                              "removed_size", (json_int_t)removed.bytes, "entries",
                              (json_int_t)left.entries, "size", (json_int_t)left.bytes,
                              "ended_snapshots", (json_int_t)ended));
    else
        printf("Removed %s entries (%s); %s remain (%s).\n", report_number(removed.entries),
               units_size(removed.bytes), report_number(left.entries), units_size(left.bytes));
    if (!json && ended > 0)
        printf("Ended %s snapshots.\n", report_number(ended));
    return EXIT_SUCCESS;
}
