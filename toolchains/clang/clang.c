#include "toolchains/clang.h"

#include "plan/reasons.h"
#include "support/path.h"
#include "toolchains/args/gnu_style.h"

#include <string.h>

static void parse(struct request *request)
{
    struct intent intent = {0};
    gnu_read_arguments(request);
    gnu_describe(request, &intent);
    intent_state(&intent, "goal?=link", NULL, NULL);
    struct strvec archs = intent_values(&intent, "arch");
    if (strvec_contains(&archs, "native"))
        request_limit_route(request, ROUTE_STEPS, REASON_NATIVE);
    /* The default names of these outputs differ between releases; the plan knows them. */
    if (intent_find(&intent, "output") == NULL &&
        (intent_is(&intent, "side", "device") ||
         arguments_last(&request->arguments, "-emit-llvm") != NULL))
        request_limit_route(request, ROUTE_STEPS, REASON_STEPS_ONLY);
    gnu_complete(request, &intent);
}

static bool plain_command(const struct request *request, const struct backend *backend,
                          struct strvec *argv, struct strvec *env)
{
    if (backend->intent != NULL)
        return translation_plain_command(request, backend, argv, env);
    strvec_push(argv, backend->path);
    strvec_extend(argv, &request->args);
    if (backend->toolkit == NULL)
        return true;

    /* clang takes a -B that is no folder as a prefix of its tools' names. */
    if (clang_major_version(backend) < 22 &&
        toolkit_info(backend->toolkit, backend->cache_dir).major >= 13) {
        strvec_insert(argv, 1, text_format("-B%s", path_installed("lib/cudacc/cudacc-")));
        strvec_push(env, text_format("%s=%s", CLANG_FATBINARY_VARIABLE,
                                     toolkit_program(backend->toolkit, "fatbinary")));
    }
    clang_add_workarounds(request, backend, argv);
    return true;
}

static int report_failure(const struct request *request, const struct backend *backend,
                          const struct step *step, struct process_exit exit, struct buffer *err)
{
    (void)request;
    const char *name = path_base(backend->path);
    bool is_clang = text_equal(step->tool, "clang");
    const char *tool = is_clang                  ? "clang frontend"
                       : step->kind == STEP_LINK ? "linker"
                                                 : step->tool;
    if (exit.how == PROCESS_SIGNALLED) {
        buffer_format(err, "%s: error: unable to execute command: %s\n", name,
                      strsignal(exit.code));
        buffer_format(err,
                      "%s: error: %s command failed due to signal (use -v to see invocation)\n",
                      name, tool);
    } else if (exit.how == PROCESS_EXITED && backend->intent == NULL &&
               !(is_clang && exit.code == 1)) {
        buffer_format(err,
                      "%s: error: %s command failed with exit code %d (use -v to see invocation)\n",
                      name, tool, exit.code);
    }
    /* Older releases pass the step's status on. */
    if (clang_major_version(backend) >= 16)
        return 1;
    return exit.how == PROCESS_EXITED ? exit.code : 254;
}

static const char *banner(const struct backend *backend)
{
    struct backend_query query = {.backend = "clang", .cache_dir = backend->cache_dir};
    return text_format("clang version 19.0.0 (its options only: cudacc translates them for %s)\n",
                       backend_title(backend, &query));
}

static bool involves_cuda(const struct intent *intent)
{
    struct strvec signs = STRVEC("cuda-source", "arch", "openmp-offload", "toolkit", "device-link");
    for (size_t i = 0; i < signs.count; i++)
        if (intent_find(intent, signs.items[i]) != NULL)
            return true;
    struct strvec libraries = intent_values(intent, "library");
    return strvec_contains(&libraries, "cudart") || strvec_contains(&libraries, "cudart_static");
}

static const char *pair_with_toolkit(const struct request *request,
                                     const struct backend_query *query, struct backend *backend)
{
    struct intent own = {0};
    if (backend->intent == NULL) {
        gnu_describe(request, &own);
        if (!involves_cuda(&own))
            return NULL;
    }
    const char *named = intent_value(backend->intent == NULL ? &own : backend->intent, "toolkit");
    const char *wanted = named != NULL ? named : query->cuda_path;
    backend->toolkit = toolkit_choose(wanted);
    if (backend->toolkit != NULL) {
        strvec_push(&backend->key_words, backend->toolkit->root);
        return NULL;
    }
    /* In its own dialect clang may need none, and otherwise says what it lacks. */
    if (backend->intent == NULL && (named != NULL || wanted == NULL))
        return NULL;
    if (wanted != NULL)
        return text_format(
            "%s is not a CUDA toolkit: clang needs its headers, libdevice, ptxas and "
            "fatbinary",
            wanted);
    return text_format("%s needs a CUDA toolkit, and none was found.\n%s", backend->path,
                       backend_search_advice());
}

const struct toolchain clang_toolchain = {
    .name = "clang",
    .parse = parse,
    .plain_command = plain_command,
    .plan = clang_plan,
    .report_failure = report_failure,
    .options = &clang_options,
    .describe = clang_describe,
    .banner = banner,
    .renderings = &clang_renderings,
    .check = clang_check,
    .render = clang_render,
    .program = "clang++",
    .find = clang_find,
    .pair_with_toolkit = pair_with_toolkit,
    .version = clang_version,
};
