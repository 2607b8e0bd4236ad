/* Any text as what `nvcc --dryrun` printed. */
#include "fuzz.h"
#include "nvcc.h"

#include <string.h>

static struct process_exit answer(const struct plan *plan, const struct strvec *argv,
                                  const struct strvec *env, struct buffer *out, struct buffer *err)
{
    (void)argv, (void)env, (void)out;
    buffer_append_text(err, plan->driver_state);
    return (struct process_exit){PROCESS_EXITED, 0};
}

static void fuzz_bytes(const struct buffer *input)
{
    /* That line really removes a file. */
    if (strstr(input->data, "_dlink.reg.c\n") != NULL || text_ends(input->data, "_dlink.reg.c"))
        return;
    struct request request = {.dialect = &nvcc_toolchain, .args = STRVEC("-c", "-MD", "k.cu")};
    struct plan plan = {.folder = "/proc/plan",
                        .base_dir = "/base",
                        .identity = "",
                        .shortcuts = true,
                        .late_binding = true,
                        .ask = answer,
                        .driver_state = input->data};
    nvcc_parse(&request, NULL);
    if (nvcc_plan(&request, &(struct backend){.path = "nvcc"}, &plan) != NULL)
        return;
    for (const struct step *step = plan.steps; step < plan.steps + plan.count; step++)
        require(step->builtin != NULL || step->argv.count > 0);
}
