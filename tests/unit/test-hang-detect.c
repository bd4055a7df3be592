/* The proof that a thread spins. It looks at the test's own thread, whose clock is staged. */
#include "config.h"

#include "testbench/supervisor/hang-detect.h"
#include "tests/unit/suite.h"
#include "util/text.h"

#include <unistd.h>

#define GONE (-1)

static double clock_seconds;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses the name */
char *__wrap_file_read(const char *path, size_t limit, size_t *size);

char *__wrap_file_read(const char *path, size_t limit, size_t *size)
{
	(void)limit;
	(void)size;
	if (!text_ends_with(path, "/schedstat") || clock_seconds < 0)
		return NULL;
	return text_format("%.0f 0 1\n", clock_seconds * 1e9);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static struct hang_detector hang_detector = {.ignores_locks = true, .spin_limit = 1};

static bool is_proven_at(double seconds)
{
	clock_seconds = seconds;
	return hang_detector_is_proven(&hang_detector, getpid());
}

START_TEST(only_time_within_the_stretch_proves_spinning)
{
	for (int eighths = 0; eighths <= 8; eighths++)
		ck_assert(!is_proven_at(100 + eighths / 8.0));
	ck_assert(is_proven_at(101.125));
	ck_assert_int_eq(hang_detector.verdict, HANG_DETECTOR_SPINNING);
	hang_detector_reset(&hang_detector);
}
END_TEST

START_TEST(a_thread_that_ends_during_a_look_has_not_spun)
{
	ck_assert(!is_proven_at(0.01));
	ck_assert(!is_proven_at(GONE));
	hang_detector_reset(&hang_detector);
}
END_TEST

START_TEST(a_leap_of_the_clock_is_no_proof)
{
	ck_assert(!is_proven_at(1));
	ck_assert(!is_proven_at(60));
	hang_detector_reset(&hang_detector);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, only_time_within_the_stretch_proves_spinning);
	tcase_add_test(tests, a_thread_that_ends_during_a_look_has_not_spun);
	tcase_add_test(tests, a_leap_of_the_clock_is_no_proof);
}
