#include "toolchains/nvhpc/nvhpc.h"

#include "plan/reasons.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/args/gnu_style.h"
#include "toolchains/find/discovery.h"

#include <stdlib.h>
#include <string.h>

/* The options that can ask for device code, and whether they do when they name no processor. */
static const struct offload_mode {
    const char *option;
    bool by_default;
} offload_modes[] = {
    {"-acc", true}, {"-stdpar", true},   {"-ta", true},      {"-Mcuda", true},
    {"-mp", false}, {"-fopenmp", false}, {"-target", false},
};

static bool any_matches(const struct strvec *words, const char *const *patterns)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_matches_any(words->items[i], patterns))
            return true;
    return false;
}

/* "-ta=tesla:cc70,managed" is four. */
static struct strvec parts_of(const struct argument *argument)
{
    return strvec_split(argument->is_input ? "" : argument->words.items[0], "=,:");
}

static bool offloads(const struct request *request, const struct offload_mode *mode)
{
    for (size_t i = 0; i < request->arguments.count; i++) {
        const struct strvec parts = parts_of(&request->arguments.items[i]);
        if (parts.count > 0 && text_equal(parts.items[0], mode->option) &&
            (any_matches(&parts, TEXTS("gpu", "tesla", "nvidia")) ||
             (mode->by_default && !any_matches(&parts, TEXTS("host", "multicore")))))
            return true;
    }
    return false;
}

/* What is said of device code, under -gpu= or under its older names. */
static struct strvec gpu_settings(const struct request *request)
{
    struct strvec settings = {0};
    for (size_t i = 0; i < request->arguments.count; i++) {
        const struct strvec parts = parts_of(&request->arguments.items[i]);
        if (parts.count > 0 && text_matches_any(parts.items[0], TEXTS("-gpu", "-ta", "-Mcuda")))
            strvec_extend(&settings, &parts);
    }
    return settings;
}

/* Unless told, it takes the GPU's architecture and its kind of memory from this machine. */
static bool depends_on_this_gpu(const struct request *request, const struct strvec *settings)
{
    const bool has_target = any_matches(settings, TEXTS("cc[0-9]*", "sm_[0-9]*", "ccall*"));
    const bool has_memory = any_matches(settings, TEXTS("mem", "*managed", "*unified"));
    for (const struct offload_mode *mode = offload_modes;
         mode < offload_modes + COUNT_OF(offload_modes); mode++)
        if (offloads(request, mode) &&
            (!has_target || (text_equal(mode->option, "-stdpar") && !has_memory)))
            return true;
    return strvec_contains(settings, "ccnative");
}

static void parse(struct request *request)
{
    /* To nvc++ an @file is for the linker. */
    gnu_read_words(&nvhpc_options, &request->args, &request->arguments);
    struct intent intent = {0};
    nvhpc_describe(request, &intent);
    const struct strvec settings = gpu_settings(request);
    if (depends_on_this_gpu(request, &settings))
        request_limit_route(request, ROUTE_STEPS, REASON_NATIVE);
    if (any_matches(&settings, TEXTS("keep*")))
        request_limit_route(request, ROUTE_PLAIN, REASON_UNPLANNED_OPTION);
    gnu_complete(request, &intent);
}

static void adjust_command(const struct request *request, const struct backend *backend,
                           struct strvec *argv, struct strvec *env)
{
    (void)request, (void)argv;
    *env = nvhpc_environment(backend);
}

static struct strvec words_without_outputs(const struct request *request)
{
    struct request rest = {.paths = request->paths};
    for (size_t i = 0; i < request->arguments.count; i++) {
        const struct argument *argument = &request->arguments.items[i];
        if (argument->option == NULL || (argument->option->traits & OPTION_UNKEYED) == 0)
            *arguments_add(&rest.arguments) = *argument;
    }
    return gnu_relocated_words(&rest);
}

static const char *plan_request(const struct request *request, const struct backend *backend,
                                struct plan *plan)
{
    if (backend->intent != NULL) {
        translation_render(request, backend, plan);
        return NULL;
    }
    if (request->route != ROUTE_WHOLE_CALL)
        return request->route_reason;
    if (request->sources.count != 1)
        return REASON_UNKNOWN_PLAN;

    struct step *step = plan_insert(plan, plan->count, STEP_WHOLE);
    step->tool = "nvc++";
    step->source = path_map_relocate(&plan->paths, request->sources.items[0]);
    step->reads_source = true;
    step->env = nvhpc_environment(backend);
    step->argv = words_without_outputs(request);
    strvec_insert(&step->argv, 0, backend->path);

    const char *object = request->outputs.items[0];
    struct strvec outputs = STRVEC("-o", plan_stage_output(plan, step, object));
    if (request->dependency_files.count > 0) {
        STRVEC_PUSH(&outputs, "-MF",
                    plan_stage_output(plan, step, request->dependency_files.items[0]));
        if (arguments_last(&request->arguments, "-MT") == NULL)
            STRVEC_PUSH(&outputs, "-MT", path_map_relocate(&plan->paths, object));
    }
    strvec_extend(&step->argv, &outputs);
    return NULL;
}

static const char *banner(const struct backend *backend)
{
    return text_format("\nnvc++ 24.11-0 (its options only: cudacc translates them for %s)\n"
                       "NVIDIA Compilers and Tools\n",
                       backend_title(backend));
}

static struct strvec find(const struct backend_query *query, bool all)
{
    struct strvec paths = {0};
    discovery_add_on_path(&paths, "nvc++", all);
    if (paths.count > 0 && !all)
        return paths;
    const char *const roots[] = {query->cuda_path, getenv("NVHPC_ROOT"), getenv("NVHPC"),
                                 "/opt/nvidia/hpc_sdk"};
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        if (roots[i] == NULL)
            continue;
        struct strvec releases = path_glob(roots[i], "Linux_*/[0-9]*.*");
        strvec_insert(&releases, 0, roots[i]);
        for (size_t j = 0; j < releases.count; j++)
            discovery_add(&paths, path_join(releases.items[j], "compilers/bin/nvc++"));
    }
    return paths;
}

static const char *pair_with_toolkit(const struct request *request,
                                     const struct backend_query *query, struct backend *backend)
{
    (void)request;
    /* That another user has no such file says nothing of this one's. */
    const char *home = getenv("HOME");
    if (home != NULL &&
        (file_exists(path_join(home, ".mynvrc")) || file_exists(path_join(home, ".mynvc++rc")) ||
         file_exists(path_join(home, ".mynvcrc"))))
        strvec_push(&backend->key_words, text_format(NVHPC_HOME_SETTING "%s", home));
    const char *named = backend->intent == NULL ? NULL : intent_value(backend->intent, "toolkit");
    if (named == NULL)
        named = query->cuda_path;
    backend->toolkit = named == NULL ? NULL : toolkit_at(named);
    if (backend->toolkit != NULL)
        strvec_push(&backend->key_words,
                    text_format(NVHPC_TOOLKIT_SETTING "%s", backend->toolkit->home));
    if (backend->toolkit != NULL || backend->intent == NULL)
        return NULL;

    /* It finds its own, which is only needed here for what nvcc would say of it. */
    const char *real = path_real(backend->path);
    if (getenv("NVHPC_CUDA_HOME") == NULL && real != NULL)
        backend->toolkit = toolkit_at(path_join(path_folder(real), "../.."));
    if (backend->toolkit == NULL)
        backend->toolkit = toolkit_choose(getenv("NVHPC_CUDA_HOME"));
    if (backend->toolkit != NULL)
        strvec_push(&backend->key_words, backend->toolkit->root);
    return NULL;
}

static const char *read_version(const char *text)
{
    /* The second line tells it from the VHDL compiler named nvc. */
    if (strstr(text, " Compilers and Tools") == NULL)
        return NULL;
    struct strvec markers = STRVEC("nvc++) ", "nvc++ ", "nvc ");
    const char *number = NULL;
    for (size_t i = 0; number == NULL && i < markers.count; i++)
        number = discovery_version_after(text, markers.items[i]);
    return number;
}

static const char *caveat(const struct backend *backend)
{
    (void)backend;
    return "cudacc's support for nvc++ has not been run against the real compiler";
}

static struct strvec comparison_flags(const struct backend *backend)
{
    (void)backend;
    return STRVEC("-gpu=ptxinfo");
}

static const char *const own_arguments[] = {
    "-@(gpu=*|stdpar?(=*)|acc?(=*)|mp=*|Minfo?(=*)|cudalib?(=*)|tp=*|ta=*|Mcuda?(=*))",
    "--gnu_extensions", NULL};

const struct toolchain nvhpc_toolchain = {
    .name = "nvc++",
    .program = "nvc++",
    .program_pattern = "@(nvc|nvc++|pgc++)?(-[0-9]*|.*)",
    .argument_patterns = own_arguments,
    .find = find,
    .read_version = read_version,
    .pair_with_toolkit = pair_with_toolkit,
    .caveat = caveat,
    .options = &nvhpc_options,
    .parse = parse,
    .describe = nvhpc_describe,
    .banner = banner,
    .comparison_flags = comparison_flags,
    .plan = plan_request,
    .adjust_command = adjust_command,
    .renderings = &nvhpc_renderings,
    .check = nvhpc_check,
    .render = nvhpc_render,
    .why_not_a_rescue = "it has no __CUDA_ARCH__, so it may compute other answers",
    .preprocessed_form = nvhpc_preprocessed_form,
};
