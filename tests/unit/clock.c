/* Time limits while the wall clock is being set. */
#include "support/process.h"
#include "unit.h"

#include <sys/syscall.h>
#include <time.h>

static time_t leap_seconds;

/* It takes the place of the C library's: the wall clock leaps each time that it is read. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    static time_t offset;
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME) {
        offset += leap_seconds;
        now->tv_sec += offset;
    }
    return result;
}

static enum process_ending sleep_within(const char *seconds, double limit)
{
    const struct strvec argv = STRVEC("sleep", seconds);
    return process_run(&argv, &(struct process_options){.timeout_seconds = limit}, NULL, NULL).how;
}

static void a_leap_forward_kills_nothing(void **state)
{
    (void)state;
    leap_seconds = 3600;
    assert_int_equal(sleep_within("0.05", 600), PROCESS_EXITED);
}

static void a_leap_back_spares_nothing(void **state)
{
    (void)state;
    leap_seconds = -3600;
    assert_int_equal(sleep_within("30", 0.05), PROCESS_TIMED_OUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leap_forward_kills_nothing),
        cmocka_unit_test(a_leap_back_spares_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
