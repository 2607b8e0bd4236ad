/* Any text as what `nvcc --dryrun` printed. */
#include "fuzz.h"
#include "support/path.h"
#include "toolchains/nvcc/nvcc.h"

static struct process_exit answer(const struct plan *plan, const struct strvec *argv,
                                  const struct strvec *env, struct buffer *out, struct buffer *err)
{
    (void)argv, (void)env, (void)out;
    buffer_append_text(err, plan->driver_state);
    return (struct process_exit){PROCESS_EXITED, 0};
}

int LLVMFuzzerInitialize(int *argc, char ***argv);

static const char *tools;

static void remove_tools(void)
{
    file_remove_tree(tools);
}

/* The planner looks for each tool, though it runs none. */
int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    const struct strvec names = STRVEC("cudafe++", "cicc", "ptxas", "fatbinary", "nvlink");
    tools = scratch_folder_create();
    require(tools != NULL && atexit(remove_tools) == 0);
    for (size_t i = 0; i < names.count; i++)
        require(atomic_file_write(path_join(tools, names.items[i]), "", 0, 0700));
    return setenv("PATH", text_format("%s:%s", tools, getenv("PATH")), 1);
}

static void fuzz_bytes(const struct buffer *input)
{
    struct request request = {.dialect = &nvcc_toolchain, .args = STRVEC("-c", "-MD", "k.cu")};
    struct plan plan = {.paths.roots = {[ROOT_BASE] = "/base", [ROOT_PLAN] = "/proc/plan"},
                        .call_id = "",
                        .shortcuts = true,
                        .late_binding = true,
                        .ask = answer,
                        .driver_state = input->data};
    nvcc_parse(&request);
    if (nvcc_plan(&request, &(struct backend){.path = "nvcc"}, &plan) != NULL)
        return;
    for (const struct step *step = plan.steps; step < plan.steps + plan.count; step++)
        require(step->kind == STEP_BUILTIN ? tool_of(step)->run != NULL : step->argv.count > 0);
}
