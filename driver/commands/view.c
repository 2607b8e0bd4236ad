/* `cudacc run` and `cudacc env`, which put cudacc in front of a build that knows nothing of it. */
#include "toolchains/view.h"
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The one that the build would have used. */
static const struct toolkit *choose_toolkit(const struct config *config)
{
    if (config->cuda_path != NULL)
        return toolkit_at(config->cuda_path);
    const struct strvec variables = STRVEC("CUDACXX", "NVCC", "CUDA_HOME", "CUDA_PATH");
    const char *nvcc = file_find_program("nvcc", getenv("PATH"));
    const struct toolkit *on_path = nvcc == NULL ? NULL : toolkit_of_program(nvcc);
    for (size_t i = 0; i < variables.count; i++) {
        const struct toolkit *named = view_toolkit_named(variables.items[i]);
        if (named == NULL)
            continue;
        if (on_path != NULL && !text_equal(path_real(on_path->root), path_real(named->root)))
            text_notify("warning: using the toolkit at %s, which %s names, and not that of %s",
                        named->root, variables.items[i], nvcc);
        return named;
    }
    return on_path != NULL ? on_path : toolkit_choose(NULL);
}

/* Empty, once it has said why, when there can be no view. */
static struct strvec make_view(const struct config *config)
{
    const struct toolkit *toolkit = choose_toolkit(config);
    if (toolkit == NULL)
        text_notify("no CUDA toolkit was found%s%s; `cudacc doctor` shows where it looked",
                    config->cuda_path == NULL ? "" : " at ",
                    config->cuda_path == NULL ? "" : config->cuda_path);
    if (toolkit == NULL || !commands_need_cache(config))
        return (struct strvec){0};
    /* Build folders remember the path, so it is the same every time. */
    const char *cudacc = path_installed("bin/cudacc");
    const struct store store = config_store(config);
    const char *views = store_folder(&store, "toolkits");
    const char *id =
        hash_hex(hash_text(text_format("%u\n%s\n%s", (unsigned)geteuid(), cudacc, toolkit->root)));
    const char *folder = views == NULL ? NULL : text_format("%s/cuda-%.8s", views, id);
    if (folder != NULL && strchr(folder, ':') == NULL && view_make(toolkit, folder, cudacc))
        return view_settings(toolkit, folder);
    text_notify("cannot make a view of the toolkit in %s: %s", config->dir,
                strchr(config->dir, ':') != NULL ? "PATH cannot hold a colon" : strerror(errno));
    return (struct strvec){0};
}

int command_run(const struct config *config, const struct strvec *args)
{
    const size_t first = args->count > 0 && text_equal(args->items[0], "--");
    if (args->count == first || (first == 0 && args->items[0][0] == '-'))
        return commands_usage_error("run", "give the command to run");
    const struct strvec argv = strvec_from(args->items + first);
    const struct strvec settings = make_view(config);
    if (settings.count == 0)
        text_notify("warning: running %s without cudacc", argv.items[0]);
    process_exec(&argv, &settings);
    const struct process_exit failure = {PROCESS_NOT_STARTED, errno};
    text_notify("cannot run %s: %s", argv.items[0], strerror(failure.code));
    return process_shell_status(failure);
}

int command_env(const struct config *config, const struct strvec *args)
{
    bool json = false;
    const struct command_option options[] = {{"--json", &json, NULL}, {0}};
    if (!commands_parse("env", args, options, 0, NULL))
        return EXIT_USAGE;
    const struct strvec settings = make_view(config);
    if (settings.count == 0)
        return EXIT_FAILURE;
    json_t *report = json ? json_object() : NULL;
    for (size_t i = 0; i < settings.count; i++) {
        const char *value = strchr(settings.items[i], '=') + 1;
        const char *name = text_slice(settings.items[i], strcspn(settings.items[i], "="));
        if (json)
            json_object_set_new(report, name, report_json_text(value));
        else
            printf("export %s=%s\n", name, text_shell_quote(value));
    }
    if (json)
        report_json(report);
    return EXIT_SUCCESS;
}
