/* Messages of compilers and systems that the other tests cannot have. */
#include "driver/advice/advice.h"
#include "driver/advice/findings.h"
#include "support/arena.h"
#include "unit.h"

static const char *causes_file(void)
{
    return text_format("%s/../../etc/" CAUSES_FILE, getenv("CUDACC_TEST_CASES"));
}

/* The compiler is not installed, so nothing is known of its toolkit. */
static const char *cause_of(const struct toolchain *toolchain, const char *output)
{
    struct call call = {.config.fallback_rules = causes_file()};
    call.request = (struct request){.dialect = toolchain, .args = STRVEC("-c", "k.cu")};
    toolchain->parse(&call.request);
    struct step_result result = {.state = STEP_FAILED, .exit = {PROCESS_EXITED, 1}};
    buffer_append_text(&result.err, output);
    struct run run = {.call = &call,
                      .backend = {toolchain, .path = "/nowhere/compiler"},
                      .plan = plan_preview(),
                      .results = &result};
    plan_insert(&run.plan, 0, STEP_WHOLE);
    const struct diagnosis *diagnosis = advice_diagnose(&run);
    return diagnosis == NULL ? "none" : advice_cause(diagnosis);
}

static const struct {
    const struct toolchain *toolchain;
    const char *output;
    const char *cause; /* part of it */
} recorded[] = {
    {&nvcc_toolchain,
     "/usr/include/c++/11/bits/std_function.h:435:145: error: parameter packs not expanded with "
     "'...':\n",
     "headers are newer"},
    {&nvcc_toolchain,
     "/usr/include/x86_64-linux-gnu/bits/mathcalls.h(59): error: identifier \"_Float32\" is "
     "undefined\n",
     "headers are newer"},
    {&nvcc_toolchain,
     "/usr/lib/gcc/x86_64-pc-linux-gnu/13.3.0/include/amxtileintrin.h(42): error: identifier "
     "\"__builtin_ia32_ldtilecfg\" is undefined\n",
     "intrinsics are newer"},
    {&nvcc_toolchain,
     "/usr/include/bits/mathcalls.h(79): error: exception specification is incompatible with that "
     "of previous function \"cospif\" (declared at line 5554 of /cuda/crt/math_functions.h)\n",
     "glibc 2.41 and later declare cospif"},
    {&nvcc_toolchain,
     "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory\n"
     "nvcc fatal   : Failed to preprocess host compiler properties.\n",
     "gcc, is installed without its C++ part"},
    {&nvcc_toolchain, "sh: line 1: cicc: command not found\n", "lacks nvvm/bin/cicc"},
    {&nvcc_toolchain, "/bin/sh: 1: cudafe++: not found\n", "lacks bin/cudafe++"},
    {&nvcc_toolchain, "cc1plus: fatal error: cuda_runtime.h: No such file or directory\n",
     "runtime's headers"},
    {&nvcc_toolchain, "nvcc fatal   : Unsupported gpu architecture 'compute_86'\n", "no sm_86"},
    {&nvcc_toolchain, "nvcc fatal   : Unknown option 'pthread'\n", "-pthread is a flag"},
    {&nvcc_toolchain, "ld.lld: error: undefined symbol: __cudaRegisterLinkedBinary_5f1ad456\n",
     "no device link"},
    {&nvcc_toolchain, "gcc: fatal error: vfork: Resource temporarily unavailable\n",
     "limit on processes"},
    {&nvcc_toolchain,
     "cicc: error while loading shared libraries: libz.so.1: cannot open shared object file\n",
     "cannot start without libz.so.1"},
    {&clang_toolchain,
     "/usr/lib/clang/19/include/__clang_cuda_runtime_wrapper.h:41:10: fatal error: 'cmath' file "
     "not found\n",
     "C++ library of the newest gcc"},
    {&clang_toolchain, "k.cu:1:9: error: no member named 'clockRate' in 'cudaDeviceProp'\n",
     "removed clockRate"},

    {&nvcc_toolchain, "k.cu(3): error: identifier \"_Float32\" is undefined\n", "none"},
    {&nvcc_toolchain, "k.cu:3:1: error: parameter packs not expanded with '...':\n", "none"},
    {&nvcc_toolchain, "nvcc fatal   : Unknown option '--no-such-option'\n", "none"},
    {&nvcc_toolchain, "/usr/bin/ld: cannot find -lcudahelpers: No such file\n", "none"},
    {&nvcc_toolchain, "k.cu:1:10: fatal error: my/cusparse.h: No such file or directory\n", "none"},
    {&clang_toolchain, "k.cu:1:10: fatal error: 'cmath' file not found\n", "none"},
};

static void recorded_messages_have_their_causes(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        const char *cause = cause_of(recorded[i].toolchain, recorded[i].output);
        if (strstr(cause, recorded[i].cause) == NULL)
            fail_msg("%s: %s", recorded[i].output, cause);
    }
}

static void installed_causes_are_well_formed(void **state)
{
    (void)state;
    struct fallback_rules rules = {0};
    fallback_rules_read(&rules, causes_file());
    assert_string_equal(strvec_join(&rules.problems, "\n"), "");
    assert_true(rules.cause_count > 0);
    for (size_t i = 0; i < rules.cause_count; i++) {
        assert_null(findings_mistake(&rules.causes[i]));
        assert_true(rules.causes[i].cures.count > 0);
    }
}

static void bad_causes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{ pattern = \"x\"; }", "needs a 'cause'"},
        {"{ cause = \"x\"; }", "a 'pattern' or 'fault'"},
        {"{ pattern = [\"x\", \"(\"]; cause = \"x\"; }", "not a regular expression"},
        {"{ pattern = \"x\"; cause = \"x\"; advice = \"y\"; }", "unknown key 'advice'"},
        {"{ pattern = \"x\"; cause = \"{cuda\"; }", "'{cuda' is not"},
        {"{ pattern = \"x\"; cause = \"x\"; cure = \"{}\"; }", "'{}' is not"},
        {"{ pattern = \"x\"; cause = \"x\"; when = \"{not is a}\"; }", "'{not is a}' is not"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fallback_rules rules = {0};
        write_text("rules.conf", text_format("causes = (%s);", cases[i][0]));
        fallback_rules_read(&rules, "rules.conf");
        assert_int_equal(rules.problems.count + rules.cause_count, 1);
        const char *problem =
            rules.cause_count == 0 ? rules.problems.items[0] : findings_mistake(rules.causes);
        assert_non_null(problem);
        assert_non_null(strstr(problem, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_messages_have_their_causes),
        cmocka_unit_test(installed_causes_are_well_formed),
        IN_EMPTY_FOLDER(bad_causes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
