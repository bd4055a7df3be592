/* What counts towards a livelock, on staged thread tables of two threads. */
#include "config.h"

#include "testbench/supervisor/livelock-detect.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

enum {
	POLLER = 11,
	OTHER,
	COMPILER
};

static struct livelock livelock;
static struct thread_table_header header = {.n_slots = 2};
static struct thread_table_thread threads[] = {{.state = THREAD_TABLE_ACTIVE, .task = POLLER},
					       {.state = THREAD_TABLE_ACTIVE, .task = OTHER}};

/* The poller has gone round, and @p awake is awake beside it unless it is 0. */
static unsigned int look(long awake)
{
	threads[0].tries += LIVELOCK_LAPS;

	struct thread_dump thread_table = {.header = header,
					   .threads = xmemdup(threads, sizeof(threads))};

	livelock_look(&livelock, &thread_table, (long[]){POLLER, awake}, awake ? 2 : 1);
	return livelock.looks;
}

START_TEST(polling_counts_until_opencl_is_called)
{
	ck_assert_uint_eq(look(0), 0);
	ck_assert_uint_eq(look(0), 1);
	threads[1].tries += LIVELOCK_LAPS;
	ck_assert_uint_eq(look(OTHER), 2);
	header.calls++;
	ck_assert_uint_eq(look(0), 0);
	livelock_clear(&livelock);
}
END_TEST

START_TEST(polling_for_something_that_may_yet_come_does_not_count)
{
	look(0);
	ck_assert_uint_eq(look(COMPILER), 0);
	threads[1].tries += LIVELOCK_LAPS - 1;
	ck_assert_uint_eq(look(OTHER), 0);
	threads[1].in_call = true;
	ck_assert_uint_eq(look(0), 0);
	threads[1].in_call = false;
	header.callbacks = 1;
	ck_assert_uint_eq(look(0), 0);
	header.callbacks = 0;
	ck_assert_uint_eq(look(0), 1);
	livelock_clear(&livelock);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, polling_counts_until_opencl_is_called);
	tcase_add_test(tests, polling_for_something_that_may_yet_come_does_not_count);
}
