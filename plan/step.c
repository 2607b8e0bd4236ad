#include "plan/step.h"

#include "support/arena.h"
#include "support/file.h"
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
        [STEP_INTERNAL] = "internal",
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

struct step_output *step_add_output(struct step *step, const char *path, const char *destination)
{
    step->outputs = arena_reserve(step->outputs, &step->output_capacity, step->output_count + 1,
                                  sizeof *step->outputs);
    struct step_output *output = &step->outputs[step->output_count++];
    *output = (struct step_output){.path = path, .destination = destination};
    return output;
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
    const char *folder = NULL;
    const char *path = NULL;
    size_t number = 0;
    do {
        folder = text_format("%s/out%zu", plan_folder(plan), number++);
        path = path_join(folder, path_base(destination));
    } while (plan_producer(plan, plan->count, path) < plan->count);
    /* Without the folder the tool fails, and then the plain compiler runs. */
    (void)file_make_folders(folder, 0700);
    step_add_output(step, path, destination)->alias = destination;
    return path;
}
