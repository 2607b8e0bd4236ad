#include "toolchains/clang/clang.h"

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

static void adjust_command(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *env)
{
    if (backend->toolkit == NULL)
        return;
    /* clang takes a -B that is no folder as a prefix of its tools' names. */
    if (clang_major_version(backend) < 22 &&
        toolkit_info(backend->toolkit, backend->cache_dir).major >= 13) {
        strvec_insert(argv, 1, text_format("-B%s", path_installed("lib/cudacc/cudacc-")));
        strvec_push(env, text_format("%s=%s", FATBINARY_VARIABLE,
                                     toolkit_program(backend->toolkit, "fatbinary")));
    }
    clang_add_workarounds(request, backend, argv, env);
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
    const struct intent *intent = backend->intent == NULL ? &own : backend->intent;
    /* Release 0.1.0 could join a host pass and a device pass that did not match. */
    if (clang_offloads_openmp(intent))
        strvec_push(&backend->key_words, "inodes");
    const char *named = intent_value(intent, "toolkit");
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

static const char *caveat(const struct backend *backend)
{
    return clang_major_version(backend) < 18
               ? "too old for Thrust, CUB and cooperative groups; clang 18 and later take them"
               : NULL;
}

static struct strvec comparison_flags(const struct backend *backend)
{
    struct strvec flags = STRVEC("-Xcuda-ptxas", "-v");
    if (backend->toolchain == &clang_toolchain && clang_major_version(backend) >= 18)
        strvec_push(&flags, "-fclang-abi-compat=17");
    return flags;
}

static const char *const own_arguments[] = {
    "--?(no-)@(offload-|cuda-@(gpu-arch|path|device|host|include|noopt))*", "-f?(no-)@(gpu|cuda)-*",
    "-@(xcuda|###|fopenmp-targets=*|Xcuda-*|Xarch_*|Xclang|emit-llvm)", "-no@(gpu|cuda)@(inc|lib)",
    NULL};

const struct toolchain clang_toolchain = {
    .name = "clang",
    .program = "clang++",
    .program_pattern = "?(*-)clang?(++)?(-[0-9]*|.*)",
    .argument_patterns = own_arguments,
    .find = clang_find,
    .read_version = clang_read_version,
    .pair_with_toolkit = pair_with_toolkit,
    .caveat = caveat,
    .options = &clang_options,
    .parse = parse,
    .describe = clang_describe,
    .banner = clang_banner,
    .print_steps = clang_print_steps,
    .dry_run_flag = "-###",
    .comparison_flags = comparison_flags,
    .plan = clang_plan,
    .adjust_command = adjust_command,
    .report_failure = report_failure,
    .renderings = &clang_renderings,
    .check = clang_check,
    .render = clang_render,
    .ir_form = clang_ir_form,
    .preprocessed_form = clang_preprocessed_form,
};
