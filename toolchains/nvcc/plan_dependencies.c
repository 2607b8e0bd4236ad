/* Fills in the step that writes a dependency file, which nvcc does itself and not by a tool. */
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

static const char *as_relocated(const struct request *request, const struct plan *plan,
                                const char *path)
{
    return strvec_contains(&request->relocated_paths, path) ? path_map_relocate(&plan->paths, path)
                                                            : path;
}

/* The line follows its source's passes, except under --threads. NULL when there is no telling. */
static const char *find_source(const struct request *request, const struct plan *plan, size_t index)
{
    const struct step *step = &plan->steps[index];
    if (request->threads == 0 || request->sources.count == 1)
        return index == 0 ? NULL : step[-1].source;
    const char *found = NULL;
    for (size_t i = 0; i < request->sources.count && step->output_count > 0; i++) {
        const char *source = request->sources.items[i];
        if (!text_equal(path_with_suffix(path_base(source), ".d"),
                        path_base(step->outputs[0].path)))
            continue;
        if (found != NULL)
            return NULL;
        found = source;
    }
    return found;
}

void nvcc_plan_dependencies(const struct request *request, struct plan *plan, size_t index)
{
    const struct argument_list *arguments = &request->arguments;
    struct step *step = &plan->steps[index];
    step->source = find_source(request, plan, index);
    if (step->source == NULL)
        return;
    for (const struct step *earlier = plan->steps; earlier < step; earlier++)
        if (earlier->kind == STEP_PREPROCESS && earlier->output_count == 1 &&
            text_equal(earlier->source, step->source))
            strvec_push(&step->inputs, earlier->outputs[0].path);

    step->argv = STRVEC(as_relocated(request, plan, nvcc_dependency_target(request, step->source)),
                        as_relocated(request, plan, step->source));
    if (arguments_last(arguments, "--generate-nonsystem-dependencies") != NULL ||
        arguments_last(arguments, "--generate-nonsystem-dependencies-with-compile") != NULL)
        strvec_push(&step->argv, "-MM");
    if (arguments_last(arguments, "--generate-dependency-targets") != NULL)
        strvec_push(&step->argv, "-MP");
}
