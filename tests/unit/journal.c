#include "driver/journal/journal.h"
#include "plan/reasons.h"
#include "support/path.h"
#include "unit.h"

#include <sys/wait.h>

#define SECOND ((uint64_t)1000000)

static struct config config;

static int make_cache(void **state)
{
    const int status = enter_folder(state);
    config = (struct config){.dir = *state, .max_size = 1000000};
    return status;
}

static struct past_call call_for(const char *output, uint64_t second)
{
    return (struct past_call){
        .outcome = CALL_HIT,
        .started = second * SECOND,
        .duration = SECOND,
        .saved = 3,
        .folder = "/project/build",
        .sources = STRVEC("../k.cu"),
        .outputs = STRVEC(output),
    };
}

static void append(struct past_call call)
{
    assert_true(journal_append(&config, &call));
}

static void append_hits(size_t count)
{
    for (size_t i = 0; i < count; i++)
        append(call_for("other.o", 1));
}

static struct journal load(void)
{
    struct journal journal;
    journal_load(&config, &journal);
    return journal;
}

static void counts_outlast_the_bounded_record(void **state)
{
    (void)state;
    struct past_step step = {.kind = STEP_FATBIN, .origin = ORIGIN_CACHE, .duration = 2, .work = 9};
    append((struct past_call){
        .outcome = CALL_MISS, .reason = REASON_LINK, .steps = &step, .step_count = 1});
    append_hits(2000);
    const struct journal journal = load();
    assert_in_range(journal.count, 50, 400);
    assert_int_equal(journal.totals.counts.calls[CALL_HIT], 2000);
    assert_int_equal(journal.totals.counts.links, 1);
    assert_int_equal(journal.totals.counts.saved, 6007);
    assert_int_equal(journal.totals.counts.steps[STEP_FATBIN][ORIGIN_CACHE], 1);
    assert_int_equal(journal.totals.reason_count, 1);
    assert_string_equal(journal.totals.reasons[0].reason, REASON_LINK);
}

static void concurrent_calls_are_all_counted(void **state)
{
    (void)state;
    config.max_size = 20000000;
    for (int i = 0; i < 8; i++)
        if (fork() == 0) {
            append_hits(250);
            _exit(0);
        }
    for (int status = 0; wait(&status) > 0;)
        assert_int_equal(status, 0);
    assert_true(file_exists(path_join(config.dir, "journal/previous")));
    assert_int_equal(load().totals.counts.calls[CALL_HIT], 2000);
}

static void a_rescue_is_listed_until_its_file_builds_cleanly(void **state)
{
    (void)state;
    struct past_call call = call_for("k.o", 1);
    call.notice = "cudacc: rescued";
    append(call);
    append((struct past_call){.is_reset = true, .started = 5 * SECOND});
    call = call_for("k.o", 6);
    call.outcome = CALL_FAILED;
    append(call);
    append_hits(500);
    const struct totals totals = load().totals;
    assert_int_equal(totals.counts.rescues, 0);
    assert_int_equal(totals.rescued_count, 1);
    assert_string_equal(totals.rescued[0].output, "/project/build/k.o");
    assert_string_equal(totals.rescued[0].source, "/project/k.cu");

    append(call_for("./k.o", 7));
    assert_int_equal(load().totals.rescued_count, 0);
}

static void damage_loses_only_its_own_record(void **state)
{
    (void)state;
    append_hits(3);
    const char *path = path_join(config.dir, "journal/current");
    struct buffer sound = {0};
    assert_true(file_read(path, FILE_READ_LIMIT, &sound));
    for (size_t i = 0; i < sound.size; i++) {
        sound.data[i] ^= 0x40;
        assert_true(file_write(path, sound.data, sound.size));
        sound.data[i] ^= 0x40;
        assert_int_equal(load().count, 2);
    }
    assert_true(file_write(path, sound.data, sound.size - 20));
    append_hits(1);
    assert_int_equal(load().count, 3);
}

static size_t last_build(void)
{
    const struct journal journal = load();
    return journal_last_build(&journal);
}

static void a_build_reaches_back_to_a_pause_a_repeat_or_a_reset(void **state)
{
    (void)state;
    append(call_for("a.o", 100));
    append(call_for("b.o", 150));
    assert_int_equal(last_build(), 0);
    append(call_for("c.o", 300));
    append(call_for("d.o", 301));
    assert_int_equal(last_build(), 2);
    append(call_for("d.o", 303));
    assert_int_equal(last_build(), 4);
    append((struct past_call){.is_reset = true, .started = 305 * SECOND});
    append(call_for("e.o", 306));
    append((struct past_call){.outcome = CALL_BYPASS, .started = 900 * SECOND});
    assert_int_equal(last_build(), 5);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_cache, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counts_outlast_the_bounded_record),
        TEST(concurrent_calls_are_all_counted),
        TEST(a_rescue_is_listed_until_its_file_builds_cleanly),
        TEST(damage_loses_only_its_own_record),
        TEST(a_build_reaches_back_to_a_pause_a_repeat_or_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
