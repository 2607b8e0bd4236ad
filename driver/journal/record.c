/* Turns a finished call into the journal's record of it. */
#include "driver/journal/record.h"

#include "driver/journal/journal.h"
#include "plan/reasons.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>

#define MAX_ARGUMENTS 2000

static uint64_t microseconds(double seconds)
{
    return seconds > 0 ? (uint64_t)(seconds * 1e6) : 0;
}

static void note_steps(struct past_call *record, const struct run *run)
{
    record->steps = arena_alloc(run->plan.count * sizeof *record->steps);
    for (size_t i = 0; i < run->plan.count; i++) {
        const struct step *step = &run->plan.steps[i];
        const struct step_result *result = &run->results[i];
        if (step->kind == STEP_BUILTIN ||
            (result->state != STEP_DONE && result->state != STEP_FAILED))
            continue;
        record->steps[record->step_count++] = (struct past_step){
            .kind = step->kind,
            .origin = result->origin,
            .failed = result->state == STEP_FAILED,
            .tool = step->tool,
            .arch = step->arch,
            .source = step->source,
            .why_unstored = result->why_unstored,
            .started =
                microseconds(run->call->started + (result->started - run->call->steady_started)),
            .duration = microseconds(result->seconds),
            .spent =
                microseconds(result->origin == ORIGIN_RAN ? step_cost(result) : result->seconds),
            .work = microseconds(step_cost(result)),
            .command = result->command,
            .key = result->key,
            .change = result->change,
        };
    }
}

static struct strvec keyed_arguments(const struct argument_list *arguments)
{
    struct strvec keyed = {0};
    for (size_t i = 0; i < arguments->count && arguments->count <= MAX_ARGUMENTS; i++) {
        const struct argument *argument = &arguments->items[i];
        if (argument->option == NULL || (argument->option->traits & OPTION_UNKEYED) == 0)
            strvec_push(&keyed, argument->words.count == 1 ? argument->words.items[0]
                                                           : strvec_join(&argument->words, " "));
    }
    return keyed;
}

static struct strvec output_variables(const struct config *config)
{
    struct strvec variables = {0};
    if (config->base_dir != NULL)
        strvec_push(&variables, text_format("CUDACC_BASE_DIR=%s", config->base_dir));
    if (config->reproducible)
        strvec_push(&variables, "CUDACC_REPRODUCIBLE=1");
    if (config->cuda_path != NULL)
        strvec_push(&variables, text_format("CUDACC_CUDA_PATH=%s", config->cuda_path));
    const struct strvec settings = tools_settings(&(struct strvec){0}, VARIABLES_OF_ALL);
    strvec_extend(&variables, &settings);
    return variables;
}

static struct strvec main_outputs(const struct request *request)
{
    struct strvec outputs = {0};
    for (size_t i = 0; i < request->outputs.count; i++)
        if (!strvec_contains(&request->dependency_files, request->outputs.items[i]))
            strvec_push(&outputs, request->outputs.items[i]);
    return outputs;
}

static const char *ignored_backend(const struct call *call)
{
    const char *setting = call->config.backend;
    const struct backend *backend = &call->backend;
    /* A call that is not CUDA has no toolchain. */
    if (!call->query.is_launcher || backend->toolchain == NULL ||
        backend->toolchain == &ptxas_toolchain || text_equal(setting, "auto") ||
        text_equal(setting, backend->toolchain->name))
        return NULL;
    const char *named =
        backend_is_named(&call->query) ? file_find_program(setting, getenv("PATH")) : NULL;
    const char *real = named == NULL ? NULL : path_real(named);
    return backend->intent != NULL || text_equal(real, path_real(backend->path)) ? NULL : setting;
}

void journal_record(const struct call *call, const struct call_summary *summary)
{
    const struct config *config = &call->config;
    /* With the cache off, only a rescue is worth making its folder for. */
    if (config->dir == NULL ||
        (config->disable && summary->notice == NULL && !file_exists(config->dir)))
        return;
    struct past_call record = {
        .outcome = summary->outcome,
        .started = microseconds(call->started),
        .duration = microseconds(process_steady_clock() - call->steady_started),
        .saved = microseconds(summary->saved_seconds),
        .verify_mismatch = summary->verify_mismatch,
        .reason = summary->reason,
        .change = summary->change,
        .notice = summary->notice,
        .folder = path_cwd(),
        .compiler = call->backend.path,
        .ignored_backend = ignored_backend(call),
        .sources = call->request.sources,
        .outputs = text_equal(summary->reason, REASON_QUERY) && call->request.sources.count == 0
                       ? (struct strvec){0}
                       : main_outputs(&call->request),
        .arguments = keyed_arguments(&call->request.arguments),
        .variables = output_variables(config),
    };
    if (summary->run != NULL)
        note_steps(&record, summary->run);
    journal_append(config, &record);
}
