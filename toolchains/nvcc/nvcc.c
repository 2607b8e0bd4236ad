#include "toolchains/nvcc/nvcc.h"

#include "support/file.h"
#include "support/path.h"
#include "toolchains/find/discovery.h"
#include "toolchains/translation.h"

#include <stdlib.h>
#include <string.h>

/* The request that the command of a translation makes of nvcc. */
static struct request own_request(const struct request *request, const struct step *command)
{
    struct request own = {
        .dialect = &nvcc_toolchain, .paths = request->paths, .args = strvec_copy(&command->argv)};
    strvec_remove(&own.args, 0);
    nvcc_parse(&own);
    return own;
}

static const char *plan_request(const struct request *request, const struct backend *backend,
                                struct plan *plan)
{
    if (backend->intent == NULL)
        return nvcc_plan(request, backend, plan);
    translation_render(request, backend, plan);
    if (plan->count == 0 || plan->steps[0].kind == STEP_BUILTIN)
        return NULL;

    struct request own = own_request(request, &plan->steps[0]);
    if (own.route > ROUTE_STEPS)
        return own.route_reason;
    plan->count = 0;
    return nvcc_plan(&own, backend, plan);
}

static int report_failure(const struct request *request, const struct backend *backend,
                          const struct step *step, struct process_exit exit, struct buffer *err)
{
    if (backend->intent == NULL)
        return nvcc_report_failure(request, backend, step, exit, err);
    struct plan preview = {0};
    nvcc_render(backend, &preview);
    struct request own = own_request(request, &preview.steps[0]);
    return nvcc_report_failure(&own, backend, step, exit, err);
}

static struct strvec find(const struct backend_query *query, bool all)
{
    struct strvec paths = {0};
    /* An nvcc brings its own toolkit, so a toolkit that was named leaves no choice. */
    if (query->cuda_path != NULL) {
        const struct toolkit *toolkit = toolkit_at(query->cuda_path);
        discovery_add(&paths,
                      path_join(toolkit == NULL ? query->cuda_path : toolkit->root, "bin/nvcc"));
        return paths;
    }
    discovery_add_on_path(&paths, "nvcc", all);
    if (paths.count > 0 && !all)
        return paths;
    struct strvec places = toolkit_places();
    for (size_t i = 0; i < places.count; i++) {
        const struct toolkit *toolkit = toolkit_at(places.items[i]);
        if (toolkit != NULL)
            discovery_add(&paths, toolkit_program(toolkit, "nvcc"));
    }
    return paths;
}

static bool has_profile(const char *nvcc)
{
    return nvcc != NULL && file_exists(path_join(path_folder(nvcc), "nvcc.profile"));
}

static const char *pair_with_toolkit(const struct request *request,
                                     const struct backend_query *query, struct backend *backend)
{
    (void)request;
    /* Run through a link, nvcc looks for its toolkit beside the link. */
    if (!query->is_launcher && !has_profile(backend->path) && has_profile(path_real(backend->path)))
        backend->path = path_real(backend->path);
    if (backend->intent == NULL)
        return NULL;

    /* Only nvcc's own dialect has these among its arguments. */
    struct strvec variables = STRVEC("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS");
    for (size_t i = 0; i < variables.count; i++) {
        const char *flags = getenv(variables.items[i]);
        strvec_push(&backend->key_words, flags == NULL ? "" : flags);
    }

    const char *named = intent_value(backend->intent, "toolkit");
    bool is_free = query->cuda_path == NULL && strchr(query->backend, '/') == NULL;
    backend->toolkit = named != NULL && is_free ? toolkit_at(named) : NULL;
    if (backend->toolkit == NULL) {
        backend->toolkit = toolkit_of_program(backend->path);
        return NULL;
    }
    backend->path = toolkit_program(backend->toolkit, "nvcc");
    return file_is_executable(backend->path) ? NULL
                                             : text_format("the toolkit at %s has no nvcc", named);
}

static const char *read_version(const char *text)
{
    return discovery_version_after(text, ", V");
}

static struct strvec comparison_flags(const struct backend *backend)
{
    (void)backend;
    return STRVEC("-Xptxas", "-v");
}

static const char *const own_arguments[] = {
    "-@(arch|gencode|ccbin|rdc|Xcompiler|Xptxas|dc|dlink|ptx|cubin)?(=*)",
    "--@(generate-code|gpu-architecture|compiler-options|options-file)?(=*)",
    "?(-)-forward-unknown-*",
    /* The word after one of these may be another compiler's flag. */
    "@(-X@(compiler|linker|ptxas|nvlink|cicc|cudafe|fatbin)|--*-options)", NULL};

const struct toolchain nvcc_toolchain = {
    .name = "nvcc",
    .program = "nvcc",
    .program_pattern = "nvcc*",
    .argument_patterns = own_arguments,
    .find = find,
    .read_version = read_version,
    .is_part_of_toolkit = true,
    .pair_with_toolkit = pair_with_toolkit,
    .options = &nvcc_options,
    .parse = nvcc_parse,
    .describe = nvcc_describe,
    .banner = nvcc_banner,
    .print_steps = nvcc_print_steps,
    .dry_run_flag = "--dryrun",
    .comparison_flags = comparison_flags,
    .plan = plan_request,
    .report_failure = report_failure,
    .renderings = &nvcc_renderings,
    .check = nvcc_check,
    .render = nvcc_render,
    .preprocessed_form = nvcc_preprocessed_form,
};
