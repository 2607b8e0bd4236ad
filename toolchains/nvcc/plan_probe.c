/* With -lto, cicc stops before its optimiser, and still writes its stubs and its front end's
 * diagnostics. */
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

/* The probe needs the first. nvcc does not ask for it with -ptx or -cubin, and cicc writes it only
 * along with the other two. */
static const char *const side_files[][2] = {{"--gen_device_file_name", ".gpu"},
                                            {"--gen_c_file_name", ".c"},
                                            {"--stub_file_name", ".stub.c"}};

void nvcc_plan_probes(struct plan *plan)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
        const char *output = step_value(step, "-o");
        if (step->inputs.count == 0 || output == NULL ||
            !path_is_within(output, plan_folder(plan)) || !tool_suits_probe(step))
            continue;
        struct strvec argv = strvec_copy(&step->argv);
        for (size_t i = 0; i < COUNT_OF(side_files) && !step_value(step, side_files[0][0]); i++) {
            const char *path = path_with_suffix(step->inputs.items[0], side_files[i][1]);
            step_add_output(step, path, NULL)->discarded = true;
            strvec_insert(&argv, 1, side_files[i][0]);
            strvec_insert(&argv, 2, path);
        }
        /* At -O0 the front end writes other IR than it does for the optimiser. */
        STRVEC_PUSH(&argv, "-lto", "-O1");
        plan_add_extra(plan, step, EXTRA_PROBE)->argv = argv;
    }
}
