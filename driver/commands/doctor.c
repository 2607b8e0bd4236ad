/* cudacc doctor: which compilers and toolkits there are, and whether each builds a kernel. */
#include "cache/remote.h"
#include "driver/advice/advice.h"
#include "driver/advice/findings.h"
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/config/config.h"
#include "support/file.h"
#include "support/path.h"
#include "support/url.h"
#include "toolchains/checkup.h"
#include "toolchains/toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRIAL_SECONDS 300
#define OUTPUT_LINES_SHOWN 6

struct checkup {
    const struct config *config;
    struct backend_query query;
    struct request request;
    const char *folder;
    json_t *report;
    bool is_json;
};

static const char *verdict(bool works)
{
    return report_styled(works ? STYLE_GOOD : STYLE_BAD, works ? "ok" : "FAILS");
}

static void print_heading(const struct checkup *checkup, const char *heading)
{
    if (!checkup->is_json)
        printf("%s\n", report_styled(STYLE_HEADING, heading));
}

/* Returns NULL, or what was printed. */
static const char *try_compiler(const struct checkup *checkup, const struct backend *backend)
{
    struct strvec argv = checkup_arguments();
    strvec_insert(&argv, 0, path_installed("bin/cudacc"));
    struct process_options options = {
        .env = STRVEC(text_format("CUDACC_BACKEND=%s", path_join(path_cwd(), backend->path)),
                      "CUDACC_DISABLE=1", "CUDACC_FALLBACK=off", "LC_ALL=C"),
        .folder = checkup->folder,
        .timeout_seconds = TRIAL_SECONDS,
    };
    struct buffer output = {0};
    report_progress(text_format("Trying %s...", backend->path));
    struct process_exit exit = process_run(&argv, &options, &output, &output);
    report_progress(NULL);
    return process_succeeded(exit) ? NULL : buffer_text(&output);
}

/* The trial was a call like any other, so it ends with the cause and cure if they are known. */
static const char *advice_in(const char *failure, bool was_refused)
{
    const struct strvec lines = strvec_split(failure, "\n");
    struct strvec parts = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *cause = text_after(lines.items[i], ADVICE_CAUSE_PREFIX);
        const char *cure = text_after(lines.items[i], ADVICE_CURE_PREFIX);
        if (cause != NULL || cure != NULL)
            strvec_push(&parts, cause != NULL ? cause : cure);
    }
    if (parts.count > 0)
        return strvec_join(&parts, ": ");
    return was_refused ? "install a CUDA toolkit, or set CUDACC_CUDA_PATH to the folder that holds "
                         "its bin/ptxas"
                       : "reinstall this compiler, or choose another with CUDACC_BACKEND";
}

static void print_failure(const char *failure, const char *advice)
{
    struct strvec lines = strvec_split(failure, "\n");
    for (size_t i = 0; i < lines.count && i < OUTPUT_LINES_SHOWN &&
                       !text_starts(lines.items[i], ADVICE_CAUSE_PREFIX);
         i++)
        printf("      %s\n", report_styled(STYLE_FAINT, lines.items[i]));
    printf("      To mend it: %s.\n", advice);
}

static bool check_compiler(struct checkup *checkup, struct backend *backend, bool is_chosen)
{
    const bool is_refused = backend_prepare(&checkup->request, &checkup->query, backend) != NULL;
    const struct toolkit *toolkit =
        backend->toolkit != NULL ? backend->toolkit : toolkit_of_program(backend->path);
    const char *failure = try_compiler(checkup, backend);
    const char *advice = failure == NULL ? NULL : advice_in(failure, is_refused);
    const char *limit =
        backend->toolchain->caveat == NULL ? NULL : backend->toolchain->caveat(backend);
    json_array_append_new(
        json_object_get(checkup->report, "compilers"),
        json_pack("{ss so so so sb sb so so so}", "kind", backend->toolchain->name, "version",
                  report_json_text(backend_version(backend)), "path",
                  report_json_text(backend->path), "toolkit",
                  report_json_text(toolkit == NULL ? NULL : toolkit->root), "chosen", is_chosen,
                  "works", failure == NULL, "output", report_json_text(failure), "advice",
                  report_json_text(advice), "note", report_json_text(limit)));
    if (checkup->is_json)
        return failure == NULL;

    printf("  %s  %s  %s%s%s%s\n", verdict(failure == NULL), backend_title(backend), backend->path,
           toolkit == NULL ? "" : " with ", toolkit == NULL ? "" : toolkit->root,
           is_chosen ? "  (chosen)" : "");
    if (failure != NULL)
        print_failure(failure, advice);
    if (limit != NULL)
        printf("      %s %s.\n", report_styled(STYLE_WARNING, "Note:"), limit);
    return failure == NULL;
}

/* Whether the compiler that a call would use works. */
static bool check_compilers(struct checkup *checkup)
{
    struct backend chosen = {0};
    const char *problem = backend_choose(&checkup->request, &checkup->query, &chosen);
    struct backend_list list = backend_list_installed(&checkup->query);
    bool works = false;
    print_heading(checkup, "Compilers");
    for (size_t i = 0; i < list.count; i++) {
        bool is_chosen =
            problem == NULL && text_equal(path_real(list.items[i].path), path_real(chosen.path));
        works |= check_compiler(checkup, &list.items[i], is_chosen) && is_chosen;
    }
    json_object_set_new(checkup->report, "problem", report_json_text(problem));
    if (problem != NULL && !checkup->is_json)
        printf("  %s  %s\n", verdict(false), text_replace(problem, "\n", "\n      "));
    return works;
}

static void list_toolkits(struct checkup *checkup)
{
    struct strvec places = toolkit_places();
    struct strset seen = {0};
    if (checkup->query.cuda_path != NULL)
        strvec_insert(&places, 0, checkup->query.cuda_path);
    print_heading(checkup, "Toolkits");
    for (size_t i = 0; i < places.count; i++) {
        const struct toolkit *toolkit = toolkit_at(places.items[i]);
        if (toolkit == NULL || !strset_add(&seen, toolkit->root))
            continue;
        struct toolkit_info info = toolkit_info(toolkit, checkup->query.cache_dir);
        const char *version = text_format("%u.%u.%u", info.major, info.minor, info.build);
        json_array_append_new(json_object_get(checkup->report, "toolkits"),
                              json_pack("{so ss ss}", "path", report_json_text(toolkit->root),
                                        "version", version, "layout", toolkit->layout));
        if (!checkup->is_json)
            printf("  CUDA %s  %s  (%s layout)\n", version, toolkit->root, toolkit->layout);
    }
    if (seen.count == 0 && !checkup->is_json)
        printf("  none\n");
}

static void report_cache(struct checkup *checkup, const char *name, const char *place,
                         const char *problem)
{
    json_object_set_new(checkup->report, name,
                        json_pack("{so so}", "location", report_json_text(place), "problem",
                                  report_json_text(problem)));
    if (!checkup->is_json)
        printf("  %s  %s%s%s\n", verdict(problem == NULL), place == NULL ? name : place,
               problem == NULL ? "" : ": ", problem == NULL ? "" : problem);
}

static void check_caches(struct checkup *checkup)
{
    const struct config *config = checkup->config;
    struct remote remote = config_remote(config);
    struct store store = {
        .dir = config->dir, .group_shared = config->group_shared, .remote = &remote};
    const char *problem = NULL;
    if (config->dir == NULL)
        problem = "it has no folder; set HOME or CUDACC_DIR";
    else if (store_folder(&store, "probes") == NULL || access(config->dir, W_OK) != 0)
        problem = text_format("%s; set CUDACC_DIR to a folder that you can write", strerror(errno));

    print_heading(checkup, config->disable ? "Cache (disabled by a setting)" : "Cache");
    report_cache(checkup, "cache", config->dir, problem);
    json_object_set_new(checkup->report, "remote", json_null());
    if (config->remote != NULL)
        report_cache(checkup, "remote", url_without_secrets(config->remote, URL_BARE),
                     remote_check(&store));
    remote_disconnect();
}

/* A compile is silent about these unless it is retried. */
static void check_rules(const struct config *config)
{
    struct fallback_rules rules = fallback_rules_load_with_causes(config->fallback_rules);
    for (size_t i = 0; i < rules.cause_count; i++) {
        const char *mistake = findings_mistake(&rules.causes[i]);
        if (mistake != NULL)
            strvec_push_unique(&rules.problems,
                               text_format("%s: %s", rules.causes[i].place, mistake));
    }
    for (size_t i = 0; i < rules.problems.count; i++)
        text_notify("warning: %s", rules.problems.items[i]);
}

int command_doctor(const struct config *config, const struct strvec *args)
{
    struct checkup checkup = {
        .config = config,
        .query = {.backend = config->backend,
                  .cuda_path = config->cuda_path,
                  .cache_dir = config->dir},
        .request = {.args = checkup_arguments()},
    };
    const struct command_option options[] = {{"--json", &checkup.is_json, NULL}, {0}};
    if (!commands_parse("doctor", args, options, 0, NULL))
        return EXIT_USAGE;
    checkup.request.dialect = toolchain_for_arguments(&checkup.request.args);
    checkup.request.dialect->parse(&checkup.request);
    checkup.folder = scratch_folder_create();
    if (checkup.folder == NULL) {
        text_notify("cannot write a temporary file: %s; check TMPDIR", strerror(errno));
        return EXIT_FAILURE;
    }

    checkup.report = json_pack("{s[] s[]}", "compilers", "toolkits");
    bool works = check_compilers(&checkup);
    file_remove_tree(checkup.folder);
    list_toolkits(&checkup);
    check_caches(&checkup);
    check_rules(config);
    json_object_set_new(checkup.report, "works", json_boolean(works));
    if (checkup.is_json)
        report_json(checkup.report);
    else
        json_decref(checkup.report);
    return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
