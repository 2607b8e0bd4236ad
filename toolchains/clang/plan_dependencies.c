/* Each of clang's passes over a source overwrites the one dependency file, which so lacks the
 * headers that only device code includes. Here each pass gets its own, and they are merged. */
#include "toolchains/clang/clang.h"

#include "support/path.h"

static void redirect(const struct plan *plan, struct step *step, struct step *merge)
{
    struct strvec *argv = &step->argv;
    struct strvec targets = {0};
    for (size_t at = 0; (at = strvec_find(argv, "-MT")) + 1 < argv->count;) {
        strvec_push(&targets, path_map_relocate(&plan->paths, argv->items[at + 1]));
        strvec_remove(argv, at);
        strvec_remove(argv, at);
    }
    merge->argv = STRVEC(strvec_join(&targets, " "));
    if (strvec_contains(argv, "-MP")) {
        strvec_remove(argv, strvec_find(argv, "-MP"));
        strvec_push(&merge->argv, "-MP");
    }

    const char *stem = text_format("%s/%s.%s", plan_folder(plan), path_base(step->source),
                                   step->arch == NULL ? "host" : step->arch);
    const char *part = text_format("%s.d", stem);
    for (unsigned i = 2; plan_producer(plan, plan->count, part) < plan->count; i++)
        part = text_format("%s.%u.d", stem, i);
    size_t at = strvec_find(argv, "-dependency-file");
    argv->items[at + 1] = part;
    strvec_insert(argv, at, "pass");
    strvec_insert(argv, at, "-MT");
    step_add_output(step, part, NULL);
    strvec_push(&merge->inputs, part);
}

static const char *dependency_file(const struct step *step)
{
    return step->argv.count > 1 && text_equal(step->argv.items[1], "-cc1")
               ? step_value(step, "-dependency-file")
               : NULL;
}

void clang_merge_dependencies(struct plan *plan)
{
    size_t count = plan->count;
    for (size_t first = 0; first < count; first++) {
        const char *destination = dependency_file(&plan->steps[first]);
        if (destination == NULL || path_is_within(destination, plan_folder(plan)))
            continue;
        struct step *merge = plan_insert(plan, plan->count, STEP_BUILTIN);
        merge->tool = "merge the dependency files";
        merge->source = plan->steps[first].source;
        for (size_t i = first; i < count; i++)
            if (text_equal(dependency_file(&plan->steps[i]), destination) &&
                text_equal(plan->steps[i].source, merge->source))
                redirect(plan, &plan->steps[i], merge);
        if (!text_equal(destination, "-"))
            (void)plan_stage_output(plan, merge, destination);
    }
}
