#include "plan/step.h"

#include "support/arena.h"
#include "support/path.h"

#include <string.h>

const char *step_kind_name(enum step_kind kind)
{
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_PREPROCESS] = "preprocess",
        [STEP_FRONT_END] = "front-end",
        [STEP_DEVICE_COMPILE] = "device-compile",
        [STEP_DEVICE_ASSEMBLE] = "device-assemble",
        [STEP_FATBIN] = "fatbin",
        [STEP_DEVICE_LINK] = "device-link",
        [STEP_HOST_COMPILE] = "host-compile",
        [STEP_HOST_ASSEMBLE] = "host-assemble",
        [STEP_LINK] = "link",
        [STEP_WHOLE] = "whole",
        [STEP_BUILTIN] = "internal",
    };
    return names[kind];
}

const char *step_title(const struct step *step)
{
    return step->arch == NULL ? step->tool : text_format("%s for %s", step->tool, step->arch);
}

bool step_has_argument(const struct step *step, const char *const *patterns)
{
    for (size_t i = 1; i < step->argv.count; i++)
        if (text_matches_any(step->argv.items[i], patterns))
            return true;
    return false;
}

const char *step_value(const struct step *step, const char *option)
{
    const bool joined = text_ends(option, "=");
    for (size_t i = step->argv.count; i-- > 1;) {
        if (joined && text_starts(step->argv.items[i], option))
            return step->argv.items[i] + strlen(option);
        if (text_equal(step->argv.items[i], option))
            return step->argv.items[i + 1];
    }
    return NULL;
}

struct step_output *step_add_output(struct step *step, const char *path, const char *destination)
{
    ARENA_APPEND(step->outputs, step->output_count, step->output_capacity,
                 (struct step_output){.path = path, .destination = destination});
    return &step->outputs[step->output_count - 1];
}

struct plan plan_preview(void)
{
    return (struct plan){.paths.roots[ROOT_PLAN] = ".", .call_id = ""};
}

const char *plan_folder(const struct plan *plan)
{
    return plan->paths.roots[ROOT_PLAN];
}

struct step *plan_insert(struct plan *plan, size_t index, enum step_kind kind)
{
    plan->steps = arena_reserve(plan->steps, &plan->capacity, plan->count + 1, sizeof *plan->steps);
    struct step *step = &plan->steps[index];
    memmove(step + 1, step, (plan->count++ - index) * sizeof *step);
    *step = (struct step){.kind = kind};
    return step;
}

struct step *plan_add_extra(struct plan *plan, const struct step *step, enum extra_purpose purpose)
{
    struct step copy = *step;
    copy.argv = strvec_copy(&step->argv);
    copy.inputs = strvec_copy(&step->inputs);
    LIST_APPEND(&plan->extras, (struct extra_step){purpose, step->outputs->path, copy});
    return &plan->extras.items[plan->extras.count - 1].step;
}

const struct step *plan_extra(const struct plan *plan, const struct step *step,
                              enum extra_purpose purpose)
{
    for (size_t i = 0; i < plan->extras.count && step->output_count > 0; i++) {
        const struct extra_step *extra = &plan->extras.items[i];
        if (extra->purpose == purpose && text_equal(extra->serves, step->outputs->path))
            return &extra->step;
    }
    return NULL;
}

void plan_drop_extras(struct plan *plan, const struct step *step)
{
    for (size_t i = 0; i < plan->extras.count && step->output_count > 0; i++)
        if (text_equal(plan->extras.items[i].serves, step->outputs->path))
            plan->extras.items[i].serves = NULL;
}

size_t plan_producer(const struct plan *plan, size_t before, const char *path)
{
    while (before-- > 0) {
        const struct step *step = &plan->steps[before];
        for (size_t i = 0; i < step->output_count; i++)
            if (text_equal(step->outputs[i].path, path))
                return before;
    }
    return plan->count;
}

const char *plan_stage_output(const struct plan *plan, struct step *step, const char *destination)
{
    const char *path = NULL;
    size_t number = 0;
    do
        path = text_format("%s/out%zu/%s", plan_folder(plan), number++, path_base(destination));
    while (plan_producer(plan, plan->count, path) < plan->count);
    step_add_output(step, path, destination)->alias = destination;
    return path;
}
