/* The ways in: `cudacc ARGS`, `cudacc COMPILER ARGS`, a link named as a compiler, subcommands. */
#include "cache/remote.h"
#include "driver/call/call.h"
#include "driver/commands/commands.h"
#include "driver/config/config.h"
#include "driver/move/reproducible.h"
#include "plan/reasons.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/toolkit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* A source, an object or a library has a suffix, or else is no program. */
static bool names_compiler(const char *word)
{
    const char *program = file_find_program(word, getenv("PATH"));
    if (toolchain_for_program(word) != NULL && (program != NULL || !file_exists(word)))
        return true;
    if (program != NULL && (program_is_host_compiler(word) || program_is_launcher(word)))
        return strchr(word, '/') != NULL || !file_exists(word);
    return program != NULL && strchr(word, '/') != NULL && *path_suffix(word) == '\0';
}

/* Any other bare word is a mistyped command, unless it is a file among a compiler's arguments. */
static bool names_subcommand(const struct strvec *args)
{
#define NAME(name, usage, summary) #name,
    static const char *const names[] = {COMMANDS(NAME) NULL};
    const char *word = args->items[0];
    if (word[0] == '\0' || word[0] == '-' || word[0] == '@' || strpbrk(word, "./") != NULL)
        return false;
    return text_matches_any(word, names) || args->count == 1 || !file_exists(word) ||
           file_is_folder(word);
}

static int exec_subcommand(const struct strvec *args)
{
    struct strvec argv = STRVEC(path_installed("lib/cudacc/cudacc-tools"));
    strvec_extend(&argv, args);
    process_exec(&argv, NULL);
    text_notify("cannot run %s: %s", argv.items[0], strerror(errno));
    return EXIT_FAILURE;
}

static void configure(struct call *call, struct remote *remote)
{
    const struct config *config = &call->config;
    config_load(&call->config);
    *remote = config_remote(config);
    if (!config->disable) {
        call->store = config_store(config);
        call->store.remote = remote->url == NULL ? NULL : remote;
    }
    call->query.backend = config->backend;
    /* A build folder remembers a view's nvcc, but not the variables that came with it. */
    const char *viewed =
        call->query.compiler == NULL
            ? NULL
            : toolkit_behind_view(
                  call->query.is_launcher
                      ? call->query.compiler
                      : (const char *)getauxval(AT_EXECFN)); /* NOLINT(performance-no-int-to-ptr) */
    call->query.cuda_path = viewed != NULL ? viewed : config->cuda_path;
    call->query.cache_dir = config->dir;
}

static const char *choose_backend(struct call *call)
{
    const char *error = backend_choose(&call->request, &call->query, &call->backend);
    const char *mistake = error == NULL ? NULL : backend_setting_mistake(&call->query);
    if (mistake == NULL)
        return error;
    strvec_push(&call->config.problems,
                text_format("%s: %s", config_origin(&call->config, "backend"), mistake));
    call->query.backend = "auto";
    return backend_choose(&call->request, &call->query, &call->backend);
}

static void warn_of_settings(const struct call *call)
{
    for (size_t i = 0; i < call->config.problems.count; i++)
        text_notify("warning: %s", call->config.problems.items[i]);
}

static void warn_of_toolkit(const struct call *call)
{
    const char *warning = backend_cuda_home_warning(&call->request, &call->query, &call->backend);
    /* Build systems parse the answer to --version. */
    if (warning != NULL && !text_equal(call->request.route_reason, REASON_QUERY))
        text_notify("warning: %s", warning);
}

/* A program of another name, such as a site's script, is known by its arguments or its banner. */
static bool is_for_cuda(const struct call *call)
{
    const char *compiler = call->query.compiler;
    const struct toolchain *kind = toolchain_for_program(compiler);
    if (kind != NULL && (kind != &clang_toolchain || call->config.host_launcher == NULL))
        return true;
    const bool involves_cuda = arguments_involve_cuda(&call->request.args);
    if (kind != NULL || program_is_launcher(compiler) ||
        program_is_host_compiler(compiler) != involves_cuda)
        return involves_cuda && !program_is_launcher(compiler);
    const char *path = file_find_program(compiler, getenv("PATH"));
    return path != NULL && backend_kind(path, &call->query) != NULL;
}

/* Two launchers may be set, as in `cudacc ccache nvcc ...`. One cache is enough for CUDA. */
static bool starts_with_needless_cache(const struct strvec *args)
{
    if (args->count < 2 || !program_is_launcher(args->items[0]) || !names_compiler(args->items[0]))
        return false;
    const char *next = args->items[1];
    return text_equal(path_base(args->items[0]), "cudacc") ||
           (next[0] != '-' && names_compiler(next) && !program_is_host_compiler(next) &&
            (arguments_involve_cuda(args) || toolchain_for_program(next) == &nvcc_toolchain));
}

static const char *understand(struct call *call)
{
    struct request *request = &call->request;
    if (call->query.compiler != NULL)
        request->dialect = toolchain_for_program(call->query.compiler);
    if (request->dialect == NULL)
        request->dialect = toolchain_for_arguments(&request->args);
    request->paths.roots[ROOT_BASE] = call->config.reproducible ? NULL : call->config.base_dir;
    request->dialect->parse(request);
    const char *error = request->error;
    if (error == NULL)
        error = choose_backend(call);
    return error != NULL ? error : request->error;
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return EXIT_FAILURE;
    struct call call = {.started = process_clock(), .steady_started = process_steady_clock()};
    struct strvec *args = &call.request.args;
    *args = strvec_from((const char *const *)argv + 1);
    while (starts_with_needless_cache(args))
        strvec_remove(args, 0);
    if (toolchain_for_program(argv[0]) != NULL) {
        call.query.compiler = path_base(argv[0]);
    } else if (args->count > 0 && args->items[0][0] != '-' && names_compiler(args->items[0])) {
        call.query.compiler = args->items[0];
        call.query.is_launcher = true;
        strvec_remove(args, 0);
    } else if (args->count == 0 || names_subcommand(args)) {
        return exec_subcommand(args);
    }

    struct remote remote;
    process_catch_size_limit();
    configure(&call, &remote);
    if (call.query.is_launcher && !is_for_cuda(&call))
        return call_pass_on(&call);
    const char *error = understand(&call);
    if (error != NULL) {
        warn_of_settings(&call);
        text_notify("%s", error);
        return EXIT_FAILURE;
    }
    /* The outer call does the caching, and has already complained of the settings. */
    if (getenv(BACKEND_CHAIN_VARIABLE) != NULL) {
        call_exec_compiler(&call);
        /* The outer step has the claim, and waits for this call. */
        call.config.memory_admission = false;
    }
    warn_of_settings(&call);
    warn_of_toolkit(&call);
    if (call.config.reproducible)
        reproducible_name_folders(&call);
    return call_perform(&call);
}
