#include "driver/compare/build.h"

#include "driver/advice/advice.h"
#include "driver/run/run.h"
#include "plan/reasons.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <string.h>

/* Makes the call one that compiles just that source to an object, whatever it made of it before.
 * Returns NULL, or why it cannot be carried out. */
static const char *narrow_call(struct call *call, const char *source, const struct strvec *flags)
{
    const struct argument_list *arguments = &call->request.arguments;
    struct request request = {.dialect = call->request.dialect};
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const enum argument_role role = argument_role(argument);
        if (role == ROLE_PHASE && argument->option->implied_flag != NULL)
            strvec_push(&request.args, argument->option->implied_flag);
        if (argument->option != NULL && (argument->option->traits & OPTION_QUERY) != 0)
            return text_format("%s compiles nothing", argument->words.items[0]);
        if (role == ROLE_INPUT ? strvec_contains(&argument->values, source)
                               : role != ROLE_DROPPED && role != ROLE_PHASE &&
                                     role != ROLE_LIBRARY && role != ROLE_LIBRARY_FOLDER)
            strvec_extend(&request.args, &argument->words);
    }
    strvec_extend(&request.args, flags);
    STRVEC_PUSH(&request.args, "-c", "-o", path_join(call->scratch, "compared.o"));
    request.dialect->parse(&request);
    call->request = request;
    return request.error != NULL ? request.error
                                 : backend_choose(&call->request, &call->query, &call->backend);
}

static bool is_assembled(const struct plan *plan, const char *ptx)
{
    for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (step->kind == STEP_DEVICE_ASSEMBLE && strvec_contains(&step->inputs, ptx))
            return true;
    return false;
}

/* From each PTX that ptxas is given, and from each that only goes into the fatbin. */
static void add_kernels(struct build *build, const struct run *run, size_t index)
{
    const struct step *step = &run->plan.steps[index];
    const bool assembles = step->kind == STEP_DEVICE_ASSEMBLE;
    for (size_t i = 0; i < step->inputs.count && (assembles || step->kind == STEP_FATBIN); i++) {
        struct buffer ptx = {0};
        if ((!assembles && is_assembled(&run->plan, step->inputs.items[i])) ||
            !file_read(step->inputs.items[i], FILE_READ_LIMIT, &ptx))
            continue;
        const struct kernels kernels =
            kernels_read(buffer_text(&ptx), buffer_text(&run->results[index].err));
        for (size_t j = 0; j < kernels.count; j++)
            LIST_APPEND(build, (struct built_kernel){
                                   .source = run->call->request.sources.items[0],
                                   .arch = assembles ? step->arch
                                                     : text_format("compute_%s", kernels.target),
                                   .kernel = kernels.items[j],
                               });
    }
}

static const char *compile(struct build *build, struct call call, const char *source)
{
    const char *problem = narrow_call(&call, source, &(struct strvec){0});
    if (problem == NULL) {
        const struct strvec flags = call.request.dialect->comparison_flags(&call.backend);
        problem = narrow_call(&call, source, &flags);
    }
    if (problem != NULL)
        return text_format("cudacc: %s\n", problem);
    build->backend = call.backend;
    call.started = process_clock();
    call.steady_started = process_steady_clock();
    const struct run *run = call.backend.toolchain->dry_run_flag == NULL
                                ? NULL
                                : run_start_plan(&call, &call.backend, false, &problem);
    build->seconds += process_steady_clock() - call.steady_started;
    if (run == NULL) {
        /* Then the compiler's own words for a bad argument are the best account. */
        run = text_equal(problem, REASON_BAD_ARGUMENTS)
                  ? run_start_plain(&call, &call.backend, problem)
                  : NULL;
        if (run == NULL || run->failed == run->plan.count)
            return text_format("cudacc: %s does not show its steps for this command, so its "
                               "kernels cannot be read\n",
                               call.backend.path);
    }
    struct buffer transcript = {0};
    if (run_transcript(run, &transcript, &transcript) != 0) {
        struct diagnosis *diagnosis = advice_diagnose(run);
        buffer_append_text(&transcript, diagnosis == NULL ? "" : advice_lines(diagnosis));
        return buffer_text(&transcript);
    }
    for (size_t i = 0; i < run->plan.count; i++) {
        if (step_has_argument(&run->plan.steps[i], TEXTS("*kind=nvvm*")))
            return "cudacc: LTO IR does not show its kernels; compare without -dlto and lto_NN\n";
        build->cpu_seconds += run->results[i].cpu_seconds;
        add_kernels(build, run, i);
    }
    return NULL;
}

static const char *name_kernels(struct build *build, const char *scratch)
{
    const struct strvec argv = STRVEC("c++filt", "--no-recurse-limit");
    const struct process_options options = {.input_path = path_join(scratch, "symbols")};
    struct buffer symbols = {0};
    struct buffer demangled = {0};
    for (size_t i = 0; i < build->count; i++)
        buffer_format(&symbols, "%s\n", kernel_plain_symbol(build->items[i].kernel.symbol));
    const bool has_run = file_write(options.input_path, symbols.data, symbols.size) &&
                         process_succeeded(process_run(&argv, &options, &demangled, NULL));
    const struct strvec names = strvec_split(buffer_text(&demangled), "\n");
    if (!has_run || names.count != build->count)
        return "cudacc: cannot run c++filt, which comes with binutils, to name the kernels\n";
    for (size_t i = 0; i < build->count; i++)
        build->items[i].name = kernel_neutral_name(names.items[i]);
    return NULL;
}

struct build build_kernels(const struct call *call)
{
    const struct strvec *sources = &call->request.sources;
    struct build build = {0};
    for (size_t i = 0; i < sources->count && build.error == NULL; i++)
        build.error = compile(&build, *call, sources->items[i]);
    if (build.error == NULL)
        build.error = name_kernels(&build, call->scratch);
    return build;
}
