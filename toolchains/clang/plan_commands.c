/* Reading what `clang -###` prints, and fitting its -cc1 commands for the cache. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"
#include "support/hash.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#include <string.h>
#include <unistd.h>

/* Reads ` "word" "word"` to the end of the line, and returns what follows, or NULL. */
static const char *read_command(const char *text, struct strvec *words)
{
    while (text_starts(text, " \"")) {
        struct buffer word = {0};
        for (text += 2; *text != '"'; text++) {
            text += *text == '\\';
            if (*text == '\0')
                return NULL;
            buffer_append(&word, text, 1);
        }
        strvec_push(words, buffer_text(&word));
        text++;
    }
    return *text == '\n' ? text + 1 : NULL;
}

bool clang_ask_commands(const struct plan *plan, const struct strvec *argv,
                        struct clang_commands *commands, struct buffer *remarks)
{
    struct strvec question = strvec_copy(argv);
    struct strvec env = {0};
    struct buffer out = {0};
    struct buffer err = {0};
    strvec_insert(&question, 1, "-###");
    /* clang decides on colours by its own stderr, and tells its steps. */
    if (isatty(STDERR_FILENO) && !text_equal(process_variable(&env, "TERM"), "dumb") &&
        process_variable(&env, "TERM") != NULL && process_variable(&env, "NO_COLOR") == NULL)
        strvec_insert(&question, 1, "-fcolor-diagnostics");
    if (!process_succeeded(plan->ask(plan, &question, &env, &out, &err)) || out.size > 0)
        return false;

    const char *text = buffer_text(&err);
    while (text != NULL && *text != '\0') {
        if (text_starts(text, " \"")) {
            LIST_APPEND(commands, (struct strvec){0});
            text = read_command(text, &commands->items[commands->count - 1]);
            continue;
        }
        const char *line = text_slice(text, strcspn(text, "\n"));
        /* Before release 18, an error leaves the status of -### at 0. */
        if (strstr(line, "error: ") != NULL)
            return false;
        if (strstr(line, "warning: ") != NULL || strstr(line, "note: ") != NULL)
            buffer_format(remarks, "%s\n", line);
        text += strlen(line) + (text[strlen(line)] == '\n');
    }
    return text != NULL && commands->count > 0;
}

static size_t find_prefix(const struct strvec *argv, const char *prefix)
{
    size_t at = 0;
    while (at < argv->count && !text_starts(argv->items[at], prefix))
        at++;
    return at;
}

static void remove_prefix(struct strvec *argv, const char *prefix)
{
    if (find_prefix(argv, prefix) < argv->count)
        strvec_remove(argv, find_prefix(argv, prefix));
}

void clang_generalise_step(const struct plan *plan, struct step *step, bool keeps_unit_id)
{
    struct strvec *argv = &step->argv;
    step->reads_source = text_equal(argv->items[argv->count - 1], step->source);
    if (!step_has_argument(step, TEXTS("-debug-info-kind=*")))
        remove_prefix(argv, "-fdebug-compilation-dir=");
    if (!strvec_contains(argv, "-fcoverage-mapping") && !step->uncached)
        remove_prefix(argv, "-fcoverage-compilation-dir=");
    remove_prefix(argv, "-object-file-name=");
    for (const char *const *option = TEXTS("-fmacro-prefix-map=", "-fdebug-prefix-map=");
         *option != NULL; option++) {
        const struct strvec maps = path_map_prefix_maps(&plan->paths, *option);
        for (size_t i = maps.count; i-- > 0;)
            strvec_insert(argv, 2, maps.items[i]);
    }
    size_t dump = strvec_find(argv, "-dumpdir");
    for (int i = 0; i < 2 && dump < argv->count; i++)
        strvec_remove(argv, dump);

    /* clang makes the id of all the arguments, so that another architecture would change it. */
    if (!keeps_unit_id)
        remove_prefix(argv, "-cuid=");
    if (!strvec_contains(argv, "-fgpu-rdc") || step->output_count == 0)
        return;
    step->may_show_call_id = true;
    if (keeps_unit_id)
        return;
    step->key_argv = strvec_copy(argv);
    const char *unit = hash_hex(hash_text(text_format("%s %s", plan->call_id, step->source)));
    strvec_insert(argv, 2, text_format("-cuid=%.16s", unit));
}

/* With -disable-llvm-passes, a device pass stops at the module that its optimiser would get. */
void clang_plan_probe(struct plan *plan, const struct step *step)
{
    const char *output = step_value(step, "-o");
    const size_t action = strvec_find(&step->argv, "-S");
    if (!plan->shortcuts || step->kind != STEP_DEVICE_COMPILE || !step->reads_source ||
        step->uncached || step->inputs.count > 0 || output == NULL ||
        !path_is_within(output, plan_folder(plan)) || !text_equal(output, step->outputs->path) ||
        action == step->argv.count || !tool_suits_probe(step))
        return;
    plan_add_extra(plan, step, EXTRA_PREPROCESS)->argv.items[action] = "-E";
    struct strvec *argv = &plan_add_extra(plan, step, EXTRA_PROBE)->argv;
    argv->items[action] = "-emit-llvm";
    strvec_insert(argv, action, "-disable-llvm-passes");
    /* The order of a value's uses can steer the optimiser. */
    strvec_insert(argv, action, "-emit-llvm-uselists");
}

/* With these, where the source's text stands may reach the output, or its comments draw warnings.
 */
static const char *const position_flags[] = {"-debug-info-kind=*",
                                             "-emit-llvm*",
                                             "-flto*",
                                             "-fopenmp*",
                                             "-R*",
                                             "-opt-record*",
                                             "-fprofile*",
                                             "-fcoverage-mapping",
                                             "-fsanitize*",
                                             "-fpass-plugin*",
                                             "-load",
                                             "-fembed-*",
                                             "-fmodule*",
                                             "-include-pch",
                                             "-Wdocumentation*",
                                             "-Weverything",
                                             "-*warning-suppression-mappings*",
                                             "-H",
                                             NULL};

static void drop_option(struct strvec *argv, const char *option, size_t words)
{
    for (size_t at = 0; (at = strvec_find(argv, option)) + words <= argv->count;)
        for (size_t i = 0; i < words; i++)
            strvec_remove(argv, at);
}

void clang_resume_from_ir(struct step *step)
{
    struct strvec *argv = &step->argv;
    for (const char *const *option = TEXTS("-x", "-MT", "-dependency-file"); *option != NULL;
         option++)
        drop_option(argv, *option, 2);
    drop_option(argv, "-sys-header-deps", 1);
    strvec_remove(argv, argv->count - 1);
    /* Only for CUDA source is it the default to fuse the maths library's operations. */
    if (!strvec_contains(argv, "-ffp-contract=off"))
        STRVEC_PUSH(argv, "-mllvm", "-nvptx-fma-level=2");
    STRVEC_PUSH(argv, "-x", "ir", step->inputs.items[0]);
}

/* Only the prelude is precompiled. clang's precompiled headers do not record which static device
 * variables host code uses, nor the errors that it defers for __host__ __device__ functions, so one
 * with a project's headers gives wrong programs. */
static void plan_prelude(struct plan *plan, const struct step *step, size_t action)
{
    const size_t first = strvec_find(&step->argv, "-include");
    if (first + 1 >= step->argv.count ||
        !text_equal(step->argv.items[first + 1], "__clang_cuda_runtime_wrapper.h"))
        return;
    struct strvec *argv = &plan_add_extra(plan, step, EXTRA_HEADER)->argv;
    argv->items[action] = "-emit-pch";
    argv->items[argv->count - 1] = "-";
    for (const char *const *option = TEXTS("-include", "-imacros", "-main-file-name", "-o", "-MT",
                                           "-dependency-file", "-fcuda-include-gpubinary");
         *option != NULL; option++)
        drop_option(argv, *option, 2);
    drop_option(argv, "-sys-header-deps", 1);
    remove_prefix(argv, "-cuid=");
    STRVEC_PUSH(argv, "-include", step->argv.items[first + 1], "-fno-pch-timestamp");
}

void clang_plan_shortcuts(struct plan *plan, struct step *step)
{
    const size_t action =
        strvec_find(&step->argv, step->kind == STEP_HOST_COMPILE ? "-emit-obj" : "-S");
    if (!plan->shortcuts || !step->reads_source || step->uncached || action == step->argv.count ||
        !text_equal(step_value(step, "-o"), step->outputs->path) ||
        !path_is_within(step->outputs->path, plan_folder(plan)))
        return;
    const char *fatbin = step_value(step, "-fcuda-include-gpubinary");
    if (fatbin != NULL && strvec_contains(&step->inputs, fatbin) &&
        !step_has_argument(step, TEXTS("-fsanitize*", "-mcmodel=*", "-fembed-*", "-f*lto*")))
        step->fatbin = fatbin;
    if (step_has_argument(step, position_flags))
        return;
    struct strvec *argv = &plan_add_extra(plan, step, EXTRA_LINES)->argv;
    argv->items[action] = "-E";
    STRVEC_PUSH(argv, "-Wno-builtin-macro-redefined", "-D__LINE__=" SOURCE_LINE_MARK);
    if (!step_has_argument(step, TEXTS("-imacros")))
        plan_prelude(plan, step, action);
}
