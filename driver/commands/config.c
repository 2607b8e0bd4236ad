#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/faults/rules.h"
#include "support/file.h"
#include "support/suggest.h"
#include "toolchains/toolchain.h"

#include <stdio.h>
#include <stdlib.h>

static json_t *setting_json(const struct config_setting *setting)
{
    return json_pack("{so so ss}", "value", report_json_text(setting->value), "origin",
                     report_json_text(setting->origin), "summary", setting->summary);
}

static void print_json(const struct config *config, const struct strvec *late_problems)
{
    json_t *settings = json_object();
    struct config_setting setting;
    for (size_t i = 0; config_describe(config, i, &setting); i++)
        json_object_set_new(settings, setting.key, setting_json(&setting));
    json_t *files = json_array();
    for (size_t i = 0; i < config->files.count; i++) {
        const char *path = config->files.items[i];
        json_array_append_new(files, json_pack("{so sb}", "path", report_json_text(path), "exists",
                                               file_exists(path)));
    }
    struct strvec problems = strvec_copy(&config->problems);
    strvec_extend(&problems, late_problems);
    report_json(json_pack("{so so so}", "settings", settings, "files", files, "problems",
                          report_json_texts(&problems)));
}

static void print_table(const struct config *config)
{
    struct report_table table = {.alignments = "lll"};
    REPORT_HEADINGS(&table, "Setting", "Value", "From");
    struct config_setting setting;
    for (size_t i = 0; config_describe(config, i, &setting); i++)
        REPORT_ROW(
            &table, setting.key, setting.value == NULL ? "-" : setting.value,
            report_styled(config->origins[i] == NULL ? STYLE_FAINT : STYLE_GOOD, setting.origin));
    report_print_table(&table, "");

    printf("\n%s\n", report_styled(STYLE_HEADING, "Files, weakest first"));
    for (size_t i = 0; i < config->files.count; i++)
        printf("  %s%s\n", config->files.items[i],
               file_exists(config->files.items[i]) ? "" : report_styled(STYLE_FAINT, " (absent)"));
}

static int print_one(const struct config *config, const char *key, bool json)
{
    struct strvec keys = {0};
    struct config_setting setting;
    for (size_t i = 0; config_describe(config, i, &setting); i++) {
        strvec_push(&keys, setting.key);
        if (!text_equal(setting.key, key))
            continue;
        if (json)
            report_json(setting_json(&setting));
        else
            puts(setting.value == NULL ? "" : setting.value);
        return EXIT_SUCCESS;
    }
    text_notify("unknown key '%s'%s", key, suggest_clause(key, &keys));
    return EXIT_USAGE;
}

/* Those that a compile finds only when it comes to use the setting. */
static struct strvec find_late_problems(const struct config *config)
{
    struct strvec problems = fallback_rules_load(config->fallback_rules).problems;
    const char *mistake = backend_setting_mistake(
        &(struct backend_query){.backend = config->backend, .cache_dir = config->dir});
    if (mistake != NULL)
        strvec_push(&problems, text_format("%s: %s", config_origin(config, "backend"), mistake));
    return problems;
}

int command_config(const struct config *config, const struct strvec *args)
{
    bool json = false;
    const struct command_option options[] = {{"--json", &json, NULL}, {0}};
    struct strvec keys = {0};
    if (!commands_parse("config", args, options, 1, &keys))
        return EXIT_USAGE;
    const struct strvec late_problems = find_late_problems(config);
    int status = EXIT_SUCCESS;
    if (keys.count > 0)
        status = print_one(config, keys.items[0], json);
    else if (json)
        print_json(config, &late_problems);
    else
        print_table(config);
    (void)fflush(stdout);
    for (size_t i = 0; i < late_problems.count; i++)
        text_notify("%s", late_problems.items[i]);
    return status == EXIT_SUCCESS && config->problems.count + late_problems.count > 0 ? EXIT_FAILURE
                                                                                      : status;
}
