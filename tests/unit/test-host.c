#include "config.h"

#include "host/host-threads.h"
#include "host/run-order.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define THREADS 64

struct meeting {
	struct concurrency concurrency;
	pthread_barrier_t inside;
	int visits[THREADS];
};

static void meet(unsigned int thread, void *context)
{
	struct meeting *meeting = context;

	concurrency_enter(&meeting->concurrency);
	meeting->visits[thread]++;
	pthread_barrier_wait(&meeting->inside);
	concurrency_leave(&meeting->concurrency);
}

START_TEST(all_threads_run_at_once_and_are_counted)
{
	struct meeting meeting = {0};

	pthread_barrier_init(&meeting.inside, NULL, THREADS);
	ck_assert_int_eq(host_run(THREADS, meet, &meeting), 0);
	for (int i = 0; i < THREADS; i++)
		ck_assert_int_eq(meeting.visits[i], 1);
	ck_assert_uint_eq(meeting.concurrency.peak, THREADS);
	ck_assert_uint_eq(meeting.concurrency.now, 0);
	ck_assert_double_eq(concurrency_get_mean(&meeting.concurrency), (THREADS + 1) / 2.0);
}
END_TEST

START_TEST(requests_that_take_turns_reach_a_concurrency_of_one)
{
	struct concurrency part = {0}, total = {0};

	for (int i = 0; i < 5; i++) {
		concurrency_enter(&part);
		concurrency_leave(&part);
	}
	concurrency_add(&total, &part);
	concurrency_add(&total, &part);
	ck_assert_uint_eq(total.peak, 1);
	ck_assert_uint_eq(total.requests, 10);
}
END_TEST

START_TEST(thread_counts_out_of_range_are_refused)
{
	ck_assert_int_eq(host_run(0, meet, NULL), EINVAL);
	ck_assert_int_eq(host_run(HOST_MAX_THREADS + 1, meet, NULL), EINVAL);
}
END_TEST

START_TEST(every_card_is_dealt_once)
{
	static const uint64_t counts[] = {1, 2, 3, 4, 5, 16, 17, 1000, 4097};

	for (size_t c = 0; c < ARRAY_SIZE(counts); c++) {
		char *seen = xcalloc(counts[c], 1);

		for (uint64_t position = 0; position < counts[c]; position++)
			seen[run_order_get(c, counts[c], position)] = 1;
		ck_assert_ptr_null(memchr(seen, 0, counts[c]));
		free(seen);
	}
}
END_TEST

START_TEST(the_seed_decides_the_order)
{
	int same = 0;

	for (uint64_t position = 0; position < 1000; position++)
		same += run_order_get(1, 1000, position) == run_order_get(2, 1000, position);
	ck_assert_int_lt(same, 10);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_test(tests, all_threads_run_at_once_and_are_counted);
	tcase_add_test(tests, requests_that_take_turns_reach_a_concurrency_of_one);
	tcase_add_test(tests, thread_counts_out_of_range_are_refused);
	tcase_add_test(tests, every_card_is_dealt_once);
	tcase_add_test(tests, the_seed_decides_the_order);
}
