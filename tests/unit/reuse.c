/* The ways of not running a step. Each build has a plan folder of its own, and all share a cache.
 */
#include "fake_steps.h"

static struct run *build_with_header(void)
{
    struct run *run = fake_run(fake_call(), 1);
    fake_step(run, STEP_PREPROCESS, "preprocess", "",
              "{ [ ! -e first.h ] || cat first.h; grep -v comment k.h; } >$0; echo \"in $0\" >&2");
    fake_step(run, STEP_HOST_COMPILE, "compile", "preprocess", "tr a-z A-Z <$1 >$0");
    assert_true(run_all(run));
    return run;
}

static void the_step_cache_reruns_only_what_an_edit_reaches(void **state)
{
    (void)state;
    write_text("k.h", "code\n");
    (void)build_with_header();
    assert_string_equal(read_text("ran"), "preprocess compile ");

    const struct run *run = build_with_header();
    assert_string_equal(read_text("ran"), "");
    assert_string_equal(read_text(plan_file(run, "compile")), "CODE\n");
    assert_string_equal(run->results[0].err.data,
                        text_format("in %s\n", plan_file(run, "preprocess")));

    write_text("k.h", "comment\ncode\n");
    (void)build_with_header();
    assert_string_equal(read_text("ran"), "preprocess ");

    write_text("first.h", "new\n");
    assert_string_equal(read_text(plan_file(build_with_header(), "compile")), "NEW\nCODE\n");
}

/* The step shows a variable that no key holds. */
static const char *build_with_variable(const char *value, bool verify)
{
    struct call *call = fake_call();
    struct run *run = fake_run(call, 1);
    call->config.verify = verify;
    setenv("UNKEYED", value, 1);
    fake_step(run, STEP_HOST_COMPILE, "compile", "", "printf $UNKEYED >$0");
    assert_true(run_all(run));
    return read_text(plan_file(run, "compile"));
}

static void verifying_replaces_a_stale_result(void **state)
{
    (void)state;
    assert_string_equal(build_with_variable("old", false), "old");
    assert_string_equal(build_with_variable("new", false), "old");
    assert_string_equal(build_with_variable("new", true), "new");
    assert_string_equal(build_with_variable("newer", false), "new");
}

static void a_failure_is_not_stored(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        struct run *run = fake_run(fake_call(), 1);
        fake_step(run, STEP_HOST_COMPILE, "compile", "", ": >$0; exit 1");
        assert_false(run_all(run));
        assert_string_equal(read_text("ran"), "compile ");
    }
}

/* Its IR is the lines that say "device", and its optimiser warns of those that say "slow". */
#define PROBE "printf 'probe ' >>ran; grep device $1 >$0"
#define COMPILE "grep device $1 | tr a-z A-Z >$0; ! grep slow $1 >&2 || true"

static void add_probe(struct run *run, struct step *step)
{
    step->tool = step->reads_source ? "clang" : "cicc";
    run->plan.release = step->reads_source ? 19 : 1300;
    STRVEC_PUSH(&step->argv, "--gen_device_file_name", "/dev/null");
    plan_add_extra(&run->plan, step, EXTRA_PROBE)->argv.items[2] = PROBE;
    plan_add_extra(&run->plan, step, EXTRA_PREPROCESS)->argv.items[2] = "cp $1 $0";
}

/* Checks what ran, and that the output is the one that a fresh compile gives. */
static void build_with_cutoff(bool reads_source, const char *source, const char *ran,
                              const char *ptx)
{
    struct call *call = fake_call();
    struct run *run = fake_run(call, 1);
    call->config.device_ir_cutoff = true;
    write_text(reads_source ? "k.cu" : plan_file(run, "in"), source);
    struct step *step =
        fake_step(run, STEP_DEVICE_COMPILE, "compile", reads_source ? "" : "in", COMPILE);
    if (reads_source) {
        step->source = "k.cu";
        step->reads_source = true;
        strvec_push(&step->argv, "k.cu");
    }
    add_probe(run, step);
    assert_true(run_all(run));
    assert_string_equal(read_text("ran"), ran);
    assert_string_equal(read_text(plan_file(run, "compile")), ptx);
    assert_int_equal(run->results->origin,
                     strstr(ran, "compile") == NULL ? ORIGIN_SAME_IR : ORIGIN_RAN);
}

static void the_cutoff_compares_the_ir_of_the_old_and_new_inputs(void **state)
{
    (void)state;
    build_with_cutoff(false, "device a\n", "compile ", "DEVICE A\n");
    build_with_cutoff(false, "device a\nhost\n", "probe probe probe ", "DEVICE A\n");
    build_with_cutoff(false, "device b\nhost\n", "probe compile ", "DEVICE B\n");
    build_with_cutoff(false, "device b\n", "probe probe ", "DEVICE B\n");
}

static void the_cutoff_never_hides_a_warning_of_the_optimiser(void **state)
{
    (void)state;
    build_with_cutoff(false, "device slow\n", "compile ", "DEVICE SLOW\n");
    build_with_cutoff(false, "device slow\nhost\n", "probe probe compile ", "DEVICE SLOW\n");
}

static void a_step_that_reads_its_source_gains_from_the_second_edit(void **state)
{
    (void)state;
    build_with_cutoff(true, "device a\n", "compile ", "DEVICE A\n");
    build_with_cutoff(true, "device a\nhost\n", "probe compile ", "DEVICE A\n");
    build_with_cutoff(true, "device a\nhost 2\n", "probe ", "DEVICE A\n");
    build_with_cutoff(true, "device a\n\"-Wpass-failed\"\n", "compile ", "DEVICE A\n");
}

static void add_guess(struct run *run, struct step *step, const char *script)
{
    struct step *guess = plan_add_extra(&run->plan, step, EXTRA_GUESS);
    guess->key_argv = step->argv;
    guess->inputs = STRVEC(plan_file(run, "guessed"));
    guess->argv = STRVEC("/bin/sh", "-c", script, step->outputs->path, guess->inputs.items[0]);
}

/* The id is not made until the guess has begun. */
static void build_with_guess(const char *guess, const char *ran)
{
    struct run *run = fake_run(fake_call(), 2);
    fake_step(run, STEP_FRONT_END, "id", "", AWAIT("guessing") "echo right >$0")->uncached = true;
    struct step *step = fake_step(run, STEP_DEVICE_COMPILE, "compile", "id", "cat $1 >$0");
    add_guess(run, step,
              text_format("printf 'guess ' >>ran; echo %s >$1; : >>guessing; cat $1 >$0", guess));
    assert_true(run_all(run));
    assert_string_equal(text_replace(read_text("ran"), "id ", ""), ran);
    assert_string_equal(read_text(plan_file(run, "compile")), "right\n");
    assert_int_equal(run->results[1].origin, ORIGIN_RAN);
}

static void a_right_guess_spares_the_step(void **state)
{
    (void)state;
    build_with_guess("right", "guess ");
}

static void a_wrong_guess_reaches_no_output(void **state)
{
    (void)state;
    build_with_guess("wrong", "guess compile ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(the_step_cache_reruns_only_what_an_edit_reaches),
        IN_EMPTY_FOLDER(verifying_replaces_a_stale_result),
        IN_EMPTY_FOLDER(a_failure_is_not_stored),
        IN_EMPTY_FOLDER(the_cutoff_compares_the_ir_of_the_old_and_new_inputs),
        IN_EMPTY_FOLDER(the_cutoff_never_hides_a_warning_of_the_optimiser),
        IN_EMPTY_FOLDER(a_step_that_reads_its_source_gains_from_the_second_edit),
        IN_EMPTY_FOLDER(a_right_guess_spares_the_step),
        IN_EMPTY_FOLDER(a_wrong_guess_reaches_no_output),
    };
    keep_only_test_variables();
    process_catch_signals();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
