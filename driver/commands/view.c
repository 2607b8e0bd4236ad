/* `cudacc run` and `cudacc env`, which put cudacc in front of a build that knows nothing of it. */
#include "toolchains/view.h"
#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/toolchain.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* By these, and by PATH, builds find a toolkit or its programs. */
static const struct variable {
    const char *name;
    const char *program; /* within the toolkit; empty for its folder */
} variables[] = {
    {"CUDACXX", "/bin/nvcc"}, /* CMake's CUDA language, Meson */
    {"NVCC", "/bin/nvcc"},    /* Rust's cc, CuPy, many Makefiles */
    {"CUDA_HOME", ""},        /* PyTorch, NCCL, FlashInfer, most Makefiles */
    {"CUDA_PATH", ""},        /* CuPy, Rust's crates, CMake's FindCUDA */
    {"CUDAToolkit_ROOT", ""}, /* CMake's FindCUDAToolkit */
    {"TRITON_PTXAS_PATH", "/bin/ptxas"},
};

static bool is_same(const struct toolkit *left, const struct toolkit *right)
{
    return left != NULL && text_equal(path_real(left->root), path_real(right->root));
}

/* The toolkit for PATH. `is_only` says whether the variables agree on it. */
static const struct toolkit *choose_toolkit(const struct config *config, bool *is_only)
{
    *is_only = true;
    if (config->cuda_path != NULL)
        return toolkit_at(config->cuda_path);
    const struct toolkit *chosen = view_toolkit_named("nvcc");
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const struct toolkit *named = view_toolkit_named(getenv(variables[i].name));
        if (named == NULL || text_ends(variables[i].program, "ptxas"))
            continue;
        chosen = chosen == NULL ? named : chosen;
        *is_only &= is_same(named, chosen);
    }
    return chosen != NULL ? chosen : toolkit_choose(NULL);
}

/* NULL, once it has said why, when there can be no view. */
static const char *make_view(const struct config *config, const struct toolkit *toolkit)
{
    /* Build folders remember the path, so it is the same every time. */
    const char *cudacc = path_installed("bin/cudacc");
    const struct store store = config_store(config);
    const char *views = store_folder(&store, "toolkits");
    const char *id =
        hash_hex(hash_text(text_format("%u\n%s\n%s", (unsigned)geteuid(), cudacc, toolkit->root)));
    const char *folder = views == NULL ? NULL : text_format("%s/cuda-%.8s", views, id);
    if (folder != NULL && strchr(folder, ':') == NULL && view_make(toolkit, folder, cudacc))
        return folder;
    text_notify("cannot make a view of the toolkit in %s: %s", config->dir,
                strchr(config->dir, ':') != NULL ? "PATH cannot hold a colon" : strerror(errno));
    return NULL;
}

/* NULL to leave the variable alone. Which of them a build reads is unknown, so among several
 * toolkits each keeps its own, and none is added. `only` is NULL then. */
static const char *view_for(const struct config *config, const struct variable *variable,
                            const struct toolkit *only, const char *its_view)
{
    const char *value = getenv(variable->name);
    if (value == NULL || *value == '\0')
        return only == NULL ? NULL : its_view;
    const struct toolkit *named = view_toolkit_named(value);
    if (only != NULL && (*variable->program == '\0' || is_same(named, only)))
        return its_view;
    if (named != NULL)
        return make_view(config, named);
    /* Another program, or one with flags, is the user's own choice. */
    text_notify("%s is left as it is, so what it names may run without cudacc", variable->name);
    return NULL;
}

/* NAME=VALUE for each variable to set. Empty, once it has said why, when there can be no view. */
static struct strvec make_settings(const struct config *config)
{
    bool is_only = true;
    struct strvec settings = {0};
    const struct toolkit *toolkit = choose_toolkit(config, &is_only);
    if (toolkit == NULL)
        text_notify("no CUDA toolkit was found%s%s; `cudacc doctor` shows where it looked",
                    config->cuda_path == NULL ? "" : " at ",
                    config->cuda_path == NULL ? "" : config->cuda_path);
    const char *view =
        toolkit == NULL || !commands_need_cache(config) ? NULL : make_view(config, toolkit);
    if (view == NULL)
        return settings;

    const char *bin = text_format("%s/bin:", view);
    const char *path = getenv("PATH") == NULL ? "/usr/bin:/bin" : getenv("PATH");
    if (is_only)
        strvec_push(&settings, text_format("CUDACC_CUDA_PATH=%s", toolkit->root));
    strvec_push(&settings, text_format("PATH=%s%s", text_starts(path, bin) ? "" : bin, path));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folder = view_for(config, &variables[i], is_only ? toolkit : NULL, view);
        if (folder != NULL)
            strvec_push(&settings,
                        text_format("%s=%s%s", variables[i].name, folder, variables[i].program));
    }
    return settings;
}

int command_run(const struct config *config, const struct strvec *args)
{
    const size_t first = args->count > 0 && text_equal(args->items[0], "--");
    if (args->count == first || (first == 0 && args->items[0][0] == '-'))
        return commands_usage_error("run", "give the command to run");
    const struct strvec argv = strvec_from(args->items + first);
    const struct strvec settings = make_settings(config);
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
    const struct strvec settings = make_settings(config);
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
