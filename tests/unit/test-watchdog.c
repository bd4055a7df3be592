/* The watchdog's limit on spinning. It looks at the test's own thread, whose clock is staged. */
#include "config.h"

#include "testbench/supervisor/watchdog.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <string.h>
#include <unistd.h>

#define GONE (-1)

static double clock_seconds;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses the name */
void __wrap_proc_read_numbers(pid_t pid, pid_t thread, const char *name, uint64_t *numbers,
			      size_t count);

void __wrap_proc_read_numbers(pid_t pid, pid_t thread, const char *name, uint64_t *numbers,
			      size_t count)
{
	(void)pid;
	(void)thread;
	memset(numbers, 0, count * sizeof(*numbers));
	if (text_equal(name, "schedstat") && clock_seconds >= 0)
		numbers[0] = (uint64_t)(clock_seconds * 1e9);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static struct close_watch close_watch = {.prover.ignores_locks = true, .spin_seconds = 1};
static struct watchdog watchdog = {.timeout = 1000, .close = &close_watch};

static enum hang tick_at(double seconds)
{
	clock_seconds = seconds;
	return watchdog_tick(&watchdog, 1, PHASE_RUN, WATCHDOG_TICK_SECONDS);
}

static void begin_stall(void)
{
	watchdog_clear(&watchdog);
	watchdog.pid = getpid();
	tick_at(0);
}

START_TEST(only_time_within_the_stall_is_spinning)
{
	begin_stall();
	for (int eighths = 0; eighths <= 8; eighths++)
		ck_assert(!tick_at(100 + eighths / 8.0));
	ck_assert_int_eq(tick_at(101.125), HANG_SPIN);
	watchdog_clear(&watchdog);
}
END_TEST

START_TEST(a_thread_that_ends_during_a_look_has_not_spun)
{
	begin_stall();
	ck_assert(!tick_at(0.01));
	ck_assert(!tick_at(GONE));
	watchdog_clear(&watchdog);
}
END_TEST

START_TEST(a_leap_of_the_clock_is_no_spin)
{
	begin_stall();
	ck_assert(!tick_at(1));
	ck_assert(!tick_at(60));
	watchdog_clear(&watchdog);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, only_time_within_the_stall_is_spinning);
	tcase_add_test(tests, a_thread_that_ends_during_a_look_has_not_spun);
	tcase_add_test(tests, a_leap_of_the_clock_is_no_spin);
}
