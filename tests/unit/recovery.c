#include "driver/bundle/replay.h"
#include "driver/faults/fault.h"
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "unit.h"

#include <signal.h>
#include <stdlib.h>

#define EXITED(code)                                                                               \
    {                                                                                              \
        PROCESS_EXITED, code                                                                       \
    }
#define KILLED(signal)                                                                             \
    {                                                                                              \
        PROCESS_SIGNALLED, signal                                                                  \
    }

static struct fallback_rules installed_rules(void)
{
    struct fallback_rules rules = {0};
    fallback_rules_read(
        &rules, text_format("%s/../../etc/" FALLBACK_RULES_FILE, getenv("CUDACC_TEST_CASES")));
    assert_string_equal(strvec_join(&rules.problems, "\n"), "");
    return rules;
}

static struct fallback_rules with_rules(const char *text)
{
    struct fallback_rules rules = installed_rules();
    const char *folder = scratch_folder_create();
    const char *path = path_join(folder, "rules.conf");
    write_text(path, text);
    fallback_rules_read(&rules, path);
    file_remove_tree(folder);
    return rules;
}

static const struct classified {
    enum fault_kind kind;
    enum step_kind step;
    struct process_exit exit;
    const char *compiler;
    const char *output;
} classified[] = {
    {FAULT_USER, STEP_DEVICE_COMPILE, KILLED(SIGINT), "nvcc", ""},
    {FAULT_USER, STEP_DEVICE_ASSEMBLE, KILLED(SIGTERM), "nvcc", ""},
    {FAULT_USER, STEP_DEVICE_ASSEMBLE, EXITED(130), "nvcc", ""},
    {FAULT_USER, STEP_DEVICE_ASSEMBLE, {PROCESS_NOT_STARTED, 2}, "nvcc", ""},
    {FAULT_USER, STEP_WHOLE, EXITED(2), "nvcc", "nvcc error   : 'cicc' died due to signal 2 \n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(1), "nvcc", "a (2)/k.cu(3): error #20-D: no\n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(1), "nvcc",
     "\033[01m\033[0m\033[01mk.cu(1)\033[0m: \033[01;31merror\033[0m: expected a \";\"\n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(1), "nvcc", "Command-line error: invalid option\n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(1), "clang", "error: invalid value 'x' in '-std=x'\n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(1), "clang", "k.cu(1,2): error: expected ';'\n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(1), "clang",
     "k.cu:1:1: warning: w\nfatal error: error in backend: x */\n^~~\nk.cu:2:1: error: e\n"},
    {FAULT_USER, STEP_WHOLE, EXITED(1), "clang",
     "k.cu:1:2: error: k.cu:1:1: internal compiler error: Segmentation fault\n"},
    {FAULT_USER, STEP_WHOLE, EXITED(1), "nvcc", "k.cu:1:2: error: #error No luck\nAborted here\n"},
    {FAULT_USER, STEP_HOST_COMPILE, EXITED(1), "nvcc", "k.cu:1:2: Fehler: nein\n"},
    {FAULT_USER, STEP_LINK, EXITED(1), "nvcc", "collect2: error: ld returned 1 exit status\n"},
    {FAULT_USER, STEP_DEVICE_ASSEMBLE, EXITED(255), "nvcc", "ptxas fatal   : Unknown option 'x'\n"},
    {FAULT_USER, STEP_DEVICE_COMPILE, EXITED(70), "clang",
     "fatal error: error in backend: IO failure on output stream: No space left on device\n"},
    {FAULT_SOURCE, STEP_DEVICE_COMPILE, KILLED(SIGSEGV), "clang", "k.cu:1:2: error: no\n"},
    {FAULT_SOURCE, STEP_WHOLE, EXITED(255), "nvcc",
     "ptxas a.ptx, line 27; error   : Feature 'redux' requires .target sm_80 or higher\n"},
    {FAULT_SOURCE, STEP_DEVICE_ASSEMBLE, EXITED(255), "clang",
     "ptxas a.s, line 2; error   : Odd\nptxas a.s, line 7; error   : Duplicate definition of "
     "label"},
    {FAULT_SOURCE, STEP_DEVICE_ASSEMBLE, EXITED(255), "nvcc",
     "ptxas error   : Registers are spilled to local memory in function 'k', 4 bytes\n"},
    {FAULT_BACKEND, STEP_DEVICE_ASSEMBLE, EXITED(1), "nvcc", ""},
    {FAULT_BACKEND, STEP_DEVICE_COMPILE, EXITED(1), "nvcc", "k.cu(1): warning: w\nnever seen\n"},
    {FAULT_BACKEND, STEP_WHOLE, EXITED(1), "nvcc", "error: Circular dependency found\n"},
    {FAULT_BACKEND, STEP_DEVICE_COMPILE, EXITED(1), "clang", "error: no libcall available\n"},
    {FAULT_BACKEND, STEP_DEVICE_ASSEMBLE, EXITED(255), "clang",
     "ptxas fatal   : Unresolved extern function '__multi3'\n"},
    {FAULT_CRASH, STEP_DEVICE_LINK, KILLED(SIGBUS), "nvcc", ""},
    {FAULT_CRASH, STEP_PREPROCESS, EXITED(139), "nvcc", ""},
    {FAULT_CRASH, STEP_WHOLE, EXITED(11), "nvcc",
     "nvcc error   : '\"$CICC_PATH/cicc\"' died due to signal 11 (Invalid memory reference)\n"},
    {FAULT_CRASH, STEP_DEVICE_COMPILE, KILLED(SIGABRT), "clang",
     "clang: /src/Sema.cpp:12: void clang::f(): Assertion `x' failed.\n"},
    {FAULT_CRASH, STEP_WHOLE, EXITED(1), "clang",
     "clang++-19: error: clang frontend command failed with exit code 132 (use -v)\n"},
    {FAULT_CRASH, STEP_LINK, EXITED(1), "nvcc", "lto1: internal compiler error: in f\n"},
    {FAULT_HANG, STEP_FRONT_END, {PROCESS_TIMED_OUT, 0}, "nvcc", ""},
    {FAULT_MEMORY, STEP_DEVICE_COMPILE, KILLED(SIGKILL), "nvcc", ""},
    {FAULT_MEMORY, STEP_WHOLE, EXITED(9), "nvcc", "nvcc error   : 'ptxas' died due to signal 9 \n"},
    {FAULT_MEMORY, STEP_WHOLE, EXITED(1), "clang",
     "clang++-22: error: unable to execute command: Killed\n"},
    {FAULT_MEMORY, STEP_HOST_COMPILE, EXITED(1), "nvcc",
     "gcc: fatal error: Killed signal terminated program cc1plus\n"},
};

static void classifies(void **state)
{
    (void)state;
    const struct fallback_rules rules = installed_rules();
    for (size_t i = 0; i < COUNT_OF(classified); i++) {
        const struct classified *row = &classified[i];
        const struct fault fault =
            fault_classify(&rules, row->compiler, row->step, row->exit, row->output);
        assert_string_equal(text_format("%zu: %s", i, fault_kind_name(fault.kind)),
                            text_format("%zu: %s", i, fault_kind_name(row->kind)));
    }
}

static const char *signature(const struct fallback_rules *rules, const char *output)
{
    return fault_classify(rules, "clang", STEP_WHOLE, (struct process_exit)EXITED(1), output)
        .signature;
}

static void signatures_ignore_what_varies(void **state)
{
    (void)state;
    const struct fallback_rules rules = installed_rules();
    const char *first =
        signature(&rules, "LLVM ERROR: Cannot select: 0x1a: i64,ch = stacksave 0x2");
    assert_string_equal(
        first, signature(&rules, "LLVM ERROR: Cannot select: t7: i64,ch = stacksave t3:1"));
    assert_string_not_equal(first,
                            signature(&rules, "LLVM ERROR: Cannot select: 0x1a: f32 = fsin 0x2"));
    assert_string_equal(signature(&rules, "ptxas /tmp/a.s, line 3; error   : Odd"),
                        signature(&rules, "ptxas k.s, line 27; error   : Odd"));
}

/* The commands that the ladder would run for a crash of that step, each on its own line. */
static const char *rungs(const struct fallback_rules *rules, const char *compiler,
                         const char *version, enum step_kind kind, const char *command)
{
    const struct step step = {.kind = kind, .argv = strvec_split(command, " ")};
    const struct fault fault =
        fault_classify(rules, compiler, kind, (struct process_exit)KILLED(SIGSEGV), "");
    const struct ladder ladder = ladder_for(rules, &fault, version);
    struct strvec commands = {0};
    for (size_t i = 0; i < ladder.count; i++) {
        const enum step_kind target = ladder.rungs[i].change->step;
        struct strvec argv = {0};
        const char *shown = NULL;
        if ((target == kind || target == STEP_KIND_COUNT || kind == STEP_WHOLE) &&
            rung_apply(&ladder.rungs[i], &step, &argv, &shown))
            strvec_push_unique(&commands, strvec_join(&argv, " "));
    }
    return strvec_join(&commands, "\n");
}

static void levels_are_replaced_mildest_first(void **state)
{
    (void)state;
    const struct fallback_rules rules = installed_rules();
    assert_string_equal(rungs(&rules, "nvcc", "13.0", STEP_DEVICE_ASSEMBLE, "p --opt-level 2 -v"),
                        "p -v -O1\np -v -O0");
    assert_string_equal(
        rungs(&rules, "nvcc", "13.0", STEP_DEVICE_ASSEMBLE, "p -g --dont-merge-basicblocks"), "");
    assert_string_equal(rungs(&rules, "nvcc", "12.1.105", STEP_DEVICE_COMPILE, "c -show-src -O1"),
                        "c -O1\nc -show-src -O0");
    assert_string_equal(rungs(&rules, "clang", "19", STEP_DEVICE_COMPILE, "c -O3"),
                        "c -O2\nc -O1\nc -O0");
    assert_string_equal(rungs(&rules, "clang", NULL, STEP_DEVICE_COMPILE, "c"), "c -O1\nc -O2");
    assert_string_equal(rungs(&rules, "nvcc", "13.0", STEP_HOST_COMPILE, "g -O2 -Ofast"), "");
}

static void no_installed_rule_tries_a_risky_change(void **state)
{
    (void)state;
    const struct fallback_rules rules = installed_rules();
    for (size_t i = 0; i < rules.retry_count; i++)
        for (size_t j = 0; j < rules.retries[i].tries.count; j++)
            assert_null(rules.retries[i].tries.items[j]->risk);
}

static void versions_bound_a_rule(void **state)
{
    (void)state;
    const struct fallback_rules rules = with_rules(
        "rules = ({ min_version = \"12.2\"; max_version = \"12.10\"; try = { add = \"-x\"; }; });");
    static const char *const inside[] = {"12.2", "12.9.86", "12.10.1"};
    static const char *const outside[] = {"12.1.105", "12.11", "13", NULL};
    for (size_t i = 0; i < COUNT_OF(inside); i++)
        assert_string_equal(rungs(&rules, "nvcc", inside[i], STEP_FRONT_END, "f"), "f -x");
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_string_equal(rungs(&rules, "nvcc", outside[i], STEP_FRONT_END, "f"), "");
}

static void bad_entries_are_named_and_left_out(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"rules = ({ pattern = \"(\"; });", ":1: 'pattern' is not a regular expression"},
        {"rules = (\n{ try = [\"nothing\"]; });", ":2: no change is named 'nothing'"},
        {"rules = ({ step = \"ptxas\"; });", "unknown step 'ptxas' (known: preprocess"},
        {"rules = ({ compiler = \"gcc\"; });", "unknown compiler 'gcc'"},
        {"rules = ({ max_version = 12.1; });", "'max_version' takes text"},
        {"rules = ({ min_version = \">12\"; });", "takes a version"},
        {"rules = ({ stop = 1; });", "true or false"},
        {"rules = ({ try = ({ }); });", "a change needs"},
        {"rules = (3);", "expected a group"},
        {"messages = ({ fault = \"crash\"; });", "needs a 'pattern'"},
        {"changes = ({ add = \"-x\"; });", "needs a 'name'"},
        {"format = 2; rules = ({ });", "reads format 1"},
        {"rule = ();", "unknown key 'rule'"},
        {"rules = (", "rules.conf:"},
    };
    const struct fallback_rules installed = installed_rules();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct fallback_rules rules = with_rules(cases[i][0]);
        assert_int_equal(rules.problems.count, 1);
        if (strstr(rules.problems.items[0], cases[i][1]) == NULL)
            fail_msg("%s", rules.problems.items[0]);
        assert_int_equal(rules.retry_count, installed.retry_count);
        assert_int_equal(rules.message_count, installed.message_count);
    }
}

static bool has_both(const struct buffer *text, void *context)
{
    ++*(int *)context;
    return strstr(buffer_text(text), "namespace n {") != NULL &&
           strstr(buffer_text(text), "int needed;") != NULL &&
           strstr(buffer_text(text), "void culprit()") != NULL;
}

static void pruning_keeps_what_is_needed_in_few_tries(void **state)
{
    (void)state;
    struct buffer text = {0};
    for (int i = 0; i < 5000; i++) {
        buffer_format(&text, "char f%d() { return '}'; }\n", i);
        if (i == 700)
            buffer_append_text(&text, "namespace n {\nint spare;\nint needed;\n}\n");
    }
    buffer_append_text(&text, "void culprit() { }\nint after;\n");
    int tries = 0;
    const bool stop = false;
    const struct buffer left = prune_declarations(&text, has_both, &tries, &stop);
    assert_string_equal(buffer_text(&left),
                        "\nnamespace n {\nint needed;\n}\nvoid culprit() { }\n");
    assert_in_range(tries, 1, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classifies),
        cmocka_unit_test(signatures_ignore_what_varies),
        cmocka_unit_test(levels_are_replaced_mildest_first),
        cmocka_unit_test(no_installed_rule_tries_a_risky_change),
        cmocka_unit_test(versions_bound_a_rule),
        cmocka_unit_test(bad_entries_are_named_and_left_out),
        cmocka_unit_test(pruning_keeps_what_is_needed_in_few_tries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
