/* The scheduler. Steps wait for one another's files, never for a time. */
#include "fake_steps.h"
#include "plan/reasons.h"

#include <fcntl.h>
#include <sys/stat.h>

#define WRITE ": >$0"

static struct run *uncached_run(unsigned threads)
{
    struct call *call = fake_call();
    call->store.dir = NULL;
    return fake_run(call, threads);
}

static void a_step_waits_for_its_inputs(void **state)
{
    (void)state;
    struct run *run = uncached_run(4);
    fake_step(run, STEP_PREPROCESS, "top", "", "echo top >$0");
    fake_step(run, STEP_FRONT_END, "left", "top", "{ cat $1; echo left; } >$0");
    fake_step(run, STEP_DEVICE_COMPILE, "right", "top", "{ cat $1; echo right; } >$0");
    fake_step(run, STEP_HOST_COMPILE, "both", "left right", "cat $1 $2 >$0");
    assert_true(run_all(run));
    assert_string_equal(read_text(plan_file(run, "both")), "top\nleft\ntop\nright\n");
    assert_int_equal(run->failed, run->plan.count);
}

static void the_longest_path_goes_first(void **state)
{
    (void)state;
    struct run *run = uncached_run(1);
    fake_step(run, STEP_DEVICE_ASSEMBLE, "short", "", WRITE);
    fake_step(run, STEP_PREPROCESS, "start", "", WRITE);
    fake_step(run, STEP_DEVICE_COMPILE, "long", "start", WRITE);
    assert_true(run_all(run));
    assert_string_equal(read_text("ran"), "start long short ");
}

static void steps_run_together_and_print_in_the_order_of_the_plan(void **state)
{
    (void)state;
    struct run *run = uncached_run(2);
    struct buffer out = {0};
    struct buffer err = {0};
    fake_step(run, STEP_PREPROCESS, "a", "", AWAIT("done") "cat done >&2 && " WRITE);
    fake_step(run, STEP_PREPROCESS, "b", "", "echo b >&2; echo a >new; mv new done; " WRITE);
    assert_true(run_all(run));
    assert_int_equal(run_transcript(run, &out, &err), 0);
    assert_string_equal(buffer_text(&err), "a\nb\n");
}

/* A step fails if another holds the folder. */
#define ALONE "mkdir held && sleep 0.05 && rmdir held && " WRITE

static void one_thread_runs_one_step_at_a_time(void **state)
{
    (void)state;
    struct run *run = uncached_run(1);
    fake_step(run, STEP_PREPROCESS, "a", "", ALONE);
    fake_step(run, STEP_PREPROCESS, "b", "", ALONE);
    assert_true(run_all(run));
}

static void each_further_step_borrows_a_jobserver_token(void **state)
{
    (void)state;
    char tokens[4] = "";
    assert_int_equal(mkfifo("tokens", 0600), 0);
    const int jobserver = open("tokens", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    setenv("MAKEFLAGS", "-j2 --jobserver-auth=fifo:tokens", 1);
    struct run *starved = uncached_run(2);
    fake_step(starved, STEP_PREPROCESS, "a", "", ALONE);
    fake_step(starved, STEP_PREPROCESS, "b", "", ALONE);
    assert_true(run_all(starved));

    assert_true(file_write_fd(jobserver, "x", 1));
    struct run *run = uncached_run(2);
    fake_step(run, STEP_PREPROCESS, "a", "", AWAIT("done") "[ -e done ] && " WRITE);
    fake_step(run, STEP_PREPROCESS, "b", "", ": >done; " WRITE);
    assert_true(run_all(run));
    unsetenv("MAKEFLAGS");
    assert_int_equal(read(jobserver, tokens, sizeof tokens - 1), 1);
    assert_string_equal(tokens, "x");
    close(jobserver);
}

static void the_failure_is_the_first_in_the_plan_not_in_time(void **state)
{
    (void)state;
    struct run *run = uncached_run(2);
    struct buffer printed = {0};
    fake_step(run, STEP_PREPROCESS, "a", "", AWAIT("failed") "sleep 0.05; echo a; exit 3");
    fake_step(run, STEP_PREPROCESS, "b", "", "echo b; : >failed; exit 4");
    assert_false(run_all(run));
    assert_int_equal(run->failed, 0);
    assert_int_equal(run_transcript(run, &printed, &printed), 3);
    assert_string_equal(buffer_text(&printed), "a\n");
}

static void a_failure_lets_earlier_steps_finish_and_stops_later_ones(void **state)
{
    (void)state;
    struct run *run = uncached_run(3);
    fake_step(run, STEP_PREPROCESS, "earlier", "", AWAIT("failed") "sleep 0.05; " WRITE);
    fake_step(run, STEP_PREPROCESS, "failing", "", AWAIT("began") ": >failed; exit 1");
    fake_step(run, STEP_PREPROCESS, "later", "", ": >began; " AWAIT("never") WRITE);
    fake_step(run, STEP_FRONT_END, "dependent", "failing", WRITE);
    assert_false(run_all(run));
    assert_int_equal(run->failed, 1);
    assert_int_equal(run->results[0].state, STEP_DONE);
    assert_int_equal(run->results[2].state, STEP_PENDING);
    assert_false(file_exists(plan_file(run, "later")));
    assert_null(strstr(read_text("ran"), "dependent"));
}

static void a_retry_runs_only_what_depends_on_the_changed_step(void **state)
{
    (void)state;
    struct run *run = uncached_run(1);
    fake_step(run, STEP_PREPROCESS, "source", "", WRITE);
    fake_step(run, STEP_DEVICE_COMPILE, "ptx", "source", WRITE);
    fake_step(run, STEP_DEVICE_ASSEMBLE, "cubin", "ptx", WRITE);
    fake_step(run, STEP_FATBIN, "other", "source", WRITE);
    begin_run(run);
    assert_true(run_steps_for(run, 1));
    assert_string_equal(read_text("ran"), "source ptx ");
    assert_true(run_steps(run));
    write_text("ran", "");
    run_reset_step(run, 1);
    assert_true(run_steps(run));
    assert_string_equal(read_text("ran"), "ptx cubin ");
}

static void a_step_that_does_not_do_as_planned_blames_the_plan(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"true", REASON_UNKNOWN_PLAN},
        {"echo warning; " WRITE, REASON_UNKNOWN_PLAN},
        {": >$0.extra; " WRITE, REASON_SIDE_OUTPUT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run *run = uncached_run(1);
        fake_step(run, STEP_HOST_ASSEMBLE, "a", "", cases[i][0])->must_be_silent = true;
        assert_false(run_all(run));
        assert_string_equal(run->results[0].plan_error, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_FOLDER(a_step_waits_for_its_inputs),
        IN_EMPTY_FOLDER(the_longest_path_goes_first),
        IN_EMPTY_FOLDER(steps_run_together_and_print_in_the_order_of_the_plan),
        IN_EMPTY_FOLDER(one_thread_runs_one_step_at_a_time),
        IN_EMPTY_FOLDER(each_further_step_borrows_a_jobserver_token),
        IN_EMPTY_FOLDER(the_failure_is_the_first_in_the_plan_not_in_time),
        IN_EMPTY_FOLDER(a_failure_lets_earlier_steps_finish_and_stops_later_ones),
        IN_EMPTY_FOLDER(a_retry_runs_only_what_depends_on_the_changed_step),
        IN_EMPTY_FOLDER(a_step_that_does_not_do_as_planned_blames_the_plan),
    };
    keep_only_test_variables();
    process_catch_signals();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
