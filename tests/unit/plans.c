/* The planners, on what real compilers printed: see tests/cases/plans/README.md. */
#include "driver/reuse/keys.h"
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/sendable.h"
#include "toolchains/toolchain.h"
#include "unit.h"

#include <stdlib.h>

#define PROJECT "/project"

static const char *transcript_path;

static struct process_exit answer(const struct plan *plan, const struct strvec *argv,
                                  const struct strvec *env, struct buffer *out, struct buffer *err)
{
    (void)argv, (void)env, (void)out;
    buffer_append_text(err, plan->driver_state);
    return (struct process_exit){PROCESS_EXITED, 0};
}

static void write_program(const char *path, const char *text)
{
    assert_true(file_make_folders(path_folder(path), 0700));
    assert_true(atomic_file_write(path, text, strlen(text), 0700));
}

/* The planners look for each tool, and ask clang for its version, which its transcript begins with.
 */
static void install_tools(const char *printed)
{
    const struct strvec tools =
        STRVEC("bin/cudafe++", "bin/ptxas", "bin/fatbinary", "bin/nvlink", "bin/tileiras",
               "nvvm/bin/cicc", "targets/x86_64-linux/nvvm/bin/cicc");
    for (size_t i = 0; i < tools.count; i++)
        write_program(path_join("toolkit", tools.items[i]), "");
    write_text("printed", printed);
    write_program("llvm/compiler", "#!/bin/sh\nhead -n 1 printed\n");
}

static void describe_words(struct buffer *text, const char *label, const struct strvec *words)
{
    if (words->count > 0)
        buffer_format(text, "  %s: %s\n", label, strvec_shell_quote(words));
}

static struct strvec words_not_in(const struct strvec *words, const struct strvec *others)
{
    struct strvec rest = {0};
    for (size_t i = 0; i < words->count; i++)
        if (!strvec_contains(others, words->items[i]))
            strvec_push(&rest, words->items[i]);
    return rest;
}

static void describe_variant(struct buffer *text, const char *label, const struct strvec *argv,
                             const struct step *step)
{
    const struct strvec added = words_not_in(argv, &step->argv);
    const struct strvec dropped = words_not_in(&step->argv, argv);
    describe_words(text, text_format("%s adds", label), &added);
    describe_words(text, text_format("%s drops", label), &dropped);
}

static void describe_extra_steps(struct buffer *text, const struct plan *plan, size_t index)
{
    const struct step *step = &plan->steps[index];
    const char *const labels[] = {[EXTRA_LINES] = "the search for lines",
                                  [EXTRA_HEADER] = "precompiling",
                                  [EXTRA_GUESS] = "guess",
                                  [EXTRA_PREPROCESS] = "preprocessing",
                                  [EXTRA_PROBE] = "probe"};
    for (size_t i = COUNT_OF(labels); i-- > 0;) {
        const struct step *extra = plan_extra(plan, step, (enum extra_purpose)i);
        if (extra != NULL)
            describe_variant(text, labels[i], &extra->argv, step);
    }
}

/* So that a new release's option does not stop distribution unnoticed. */
static const char *argument_that_workers_refuse(const struct plan *plan, const struct step *step)
{
    const struct tool *tool = tool_in_toolkit(step->tool);
    if (tool == NULL || tool->sendable == NULL ||
        !text_starts(path_base(path_folder(transcript_path)), "nvcc"))
        return NULL;
    struct strvec args = {0};
    for (size_t i = 1; i < step->argv.count; i++)
        strvec_push(&args, text_replace(step->argv.items[i], plan_folder(plan), "/plan"));
    return sendable_move_arguments(step->tool, &args, "/plan", "/plan", &(struct strvec){0});
}

static void describe_step(struct buffer *text, const struct plan *plan, size_t index)
{
    const struct step *step = &plan->steps[index];
    buffer_format(text, "%s: %s%s%s\n", step_kind_name(step->kind), step_title(step),
                  step->source == NULL ? "" : ", of ", step->source == NULL ? "" : step->source);
    if (step->kind != STEP_BUILTIN) {
        describe_words(text, "runs", &step->argv);
        buffer_format(text, "  command key: %s\n", hash_hex(step_command_key(plan, step)));
    }
    describe_words(text, "reads", &step->inputs);
    for (size_t i = 0; i < step->output_count; i++) {
        const struct step_output *output = &step->outputs[i];
        buffer_format(text, "  writes: %s%s%s%s%s\n", output->path,
                      output->destination == NULL ? "" : " for ",
                      output->destination == NULL ? "" : output->destination,
                      output->discarded ? " (discarded)" : "",
                      output->names_folder ? " (names the folder)" : "");
    }
    const struct {
        bool holds;
        const char *text;
    } traits[] = {
        {step->uncached, "is never cached"},
        {step->must_be_silent, "must be silent"},
        {step->reads_source, "reads its source"},
        {step->ignores_line_numbers, "ignores line numbers"},
        {step->may_show_call_id, "may show the call's id"},
        {step->fixed_pid != 0, text_format("is told that its process id is %u", step->fixed_pid)},
    };
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (traits[i].holds)
            buffer_format(text, "  %s\n", traits[i].text);
    const char *refused = argument_that_workers_refuse(plan, step);
    if (refused != NULL)
        buffer_format(text, "  is kept from workers by %s\n", refused);
    describe_extra_steps(text, plan, index);
}

static const char *describe_plan(const char *command, bool is_shared, const char *printed)
{
    struct request request = {.args = strvec_split(command, " ")};
    request.dialect = toolchain_named(request.args.items[0]);
    strvec_remove(&request.args, 0);
    request.paths.roots[ROOT_BASE] = is_shared ? path_cwd() : NULL;
    struct plan plan = {.paths = request.paths,
                        .call_id = "this call",
                        .shortcuts = true,
                        .late_binding = true,
                        .ask = answer,
                        .driver_state = text_format("%s", printed)};
    plan.paths.roots[ROOT_PLAN] = "scratch/plan";
    request.dialect->parse(&request);
    const struct backend backend = {.toolchain = request.dialect, .path = "llvm/compiler"};
    const char *refusal = request.dialect->plan(&request, &backend, &plan);
    if (refusal != NULL)
        return text_format("no plan: %s\n", refusal);
    struct buffer text = plan.preamble;
    for (size_t i = 0; i < plan.count; i++)
        describe_step(&text, &plan, i);
    return text_replace(buffer_text(&text), path_cwd(), PROJECT);
}

static void assert_same_lines(const char *made, const char *expected)
{
    const struct strvec left = strvec_split(made, "\n");
    const struct strvec right = strvec_split(expected, "\n");
    for (size_t i = 0; i < left.count && i < right.count; i++)
        assert_string_equal(left.items[i], right.items[i]);
    assert_int_equal(left.count, right.count);
}

static bool rewrites;

static void transcript_gives_its_plan(void **state)
{
    (void)state;
    char *rest = text_format("%s", read_text(transcript_path));
    const bool is_shared = strstr(rest, "\nsettings: base_dir\n") != NULL;
    if (is_shared)
        rest = text_replace(rest, PROJECT, path_cwd());
    const char *command = strsep(&rest, "\n");
    (void)strsep(&rest, "\n");
    install_tools(rest);

    const char *made = describe_plan(command, is_shared, rest);
    const char *expected_path = path_with_suffix(transcript_path, ".plan");
    if (rewrites)
        write_text(expected_path, made);
    assert_same_lines(made, read_text(expected_path));
}

static int enter_case(void **state)
{
    transcript_path = *state;
    return enter_folder(state);
}

int main(void)
{
    const char *cases = path_real(path_join(getenv("CUDACC_TEST_CASES"), "plans"));
    const struct strvec paths = path_glob(cases, "*/*.transcript");
    struct CMUnitTest *tests = arena_alloc(paths.count * sizeof *tests);
    for (size_t i = 0; i < paths.count; i++)
        tests[i] =
            (struct CMUnitTest){paths.items[i] + strlen(cases) + 1, transcript_gives_its_plan,
                                enter_case, leave_folder, text_format("%s", paths.items[i])};
    rewrites = getenv("CUDACC_TEST_REWRITE") != NULL;
    keep_only_test_variables();
    return paths.count == 0 ||
           _cmocka_run_group_tests("plans", tests, paths.count, NULL, NULL) != 0;
}
