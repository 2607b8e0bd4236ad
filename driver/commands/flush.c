#include "cache/remote.h"
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/config/config.h"
#include "support/units.h"
#include "support/url.h"

#include <stdlib.h>

static struct remote_backlog flush(const struct config *config, double seconds, bool check)
{
    const struct remote remote = config_remote(config);
    struct store store = config_store(config);
    store.remote = &remote;
    report_progress("waiting for uploads");
    struct remote_backlog backlog = remote_flush(&store, seconds);
    if (check && backlog.problem == NULL)
        backlog.problem = config->remote == NULL ? "no shared cache is set" : remote_check(&store);
    report_progress(NULL);
    return backlog;
}

int command_flush(const struct config *config, const struct strvec *args)
{
    bool json = false;
    bool check = false;
    const char *timeout = "0";
    double seconds = 0;
    const struct command_option options[] = {
        {"--check", &check, NULL}, {"--json", &json, NULL}, {"--timeout", NULL, &timeout}, {0}};
    if (!commands_parse("flush", args, options, 0, NULL))
        return EXIT_USAGE;
    if (!units_parse_seconds(timeout, &seconds))
        return commands_usage_error(
            "flush", text_format("'%s' is not a time such as 90, 30s or 5m", timeout));

    const struct remote_backlog backlog = flush(config, seconds, check);
    if (json)
        report_json(json_pack("{sI sI so}", "waiting", (json_int_t)backlog.waiting, "lost",
                              (json_int_t)backlog.lost, "problem",
                              report_json_text(backlog.problem)));
    else if (config->remote == NULL)
        text_notify("no shared cache is set, so there is nothing to upload");
    else if (backlog.problem != NULL && backlog.waiting + backlog.lost == 0)
        text_notify("shared cache %s: %s", url_without_secrets(config->remote, URL_BARE),
                    backlog.problem);
    else if (backlog.problem != NULL)
        text_notify("shared cache %s: %s; uploads still waiting: %zu, lost: %zu",
                    url_without_secrets(config->remote, URL_BARE), backlog.problem, backlog.waiting,
                    backlog.lost);
    return backlog.problem == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
