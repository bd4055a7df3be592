#include "config.h"

#include "host/latency.h"
#include "host/traffic.h"
#include "testbench/worker/executor.h"
#include "tests/unit/suite.h"
#include "util/alloc.h"
#include "util/clock.h"

#include <stdlib.h>

#define MAX_THREADS 8
#define MAX_SOURCES 12

struct log {
	struct traffic_generator traffic;
	_Atomic uint64_t turns[MAX_THREADS];
	atomic_uint requests[MAX_SOURCES], newcomers;
	uint64_t late[16]; /* by index, with one thread and one source */
};

static bool go_on(void *context)
{
	(void)context;
	return true;
}

static bool take_turn(unsigned int thread, uint64_t number, void *context)
{
	static _Thread_local bool seen;
	struct log *log = context;
	struct traffic_turn turn;

	if (!traffic_await_turn(&log->traffic, thread, number == 0, &turn))
		return false;
	log->requests[turn.source]++;
	log->newcomers += !seen;
	seen = true;
	if (turn.thread == 0 && turn.index < ARRAY_SIZE(log->late))
		log->late[turn.index] = turn.late;
	return true;
}

static uint64_t get_lifetime(unsigned int thread, void *context)
{
	return traffic_get_lifetime(&((struct log *)context)->traffic, thread);
}

static void run_cycle(struct log *log, uint64_t cycle)
{
	traffic_begin_cycle(&log->traffic, cycle, log->traffic.origin);
	executor_run(
		&(struct executor){.threads = log->traffic.shape.threads,
				   .take_turn = take_turn,
				   .get_lifetime = log->traffic.shape.churn ? get_lifetime : NULL,
				   .context = log});
}

static void log_init(struct log *log, struct traffic_shape shape, size_t n_sources)
{
	*log = (struct log){.traffic = {.shape = shape,
					.n_sources = n_sources,
					.origin = clock_now(),
					.turns = log->turns,
					.go_on = go_on,
					.context = log}};
}

START_TEST(as_many_requests_as_sources_reach_each_once)
{
	unsigned int threads = (unsigned int)_i;
	struct log log;

	for (size_t sources = 1; sources <= MAX_SOURCES; sources++) {
		log_init(&log, (struct traffic_shape){threads, sources, .burst = 1, .cycles = 1},
			 sources);
		run_cycle(&log, 0);
		for (size_t i = 0; i < sources; i++)
			ck_assert_uint_eq(log.requests[i], 1);
	}
}
END_TEST

START_TEST(cycles_share_the_requests)
{
	struct log log;

	log_init(&log, (struct traffic_shape){3, 100, .burst = 1, .cycles = 4}, 1);
	for (uint64_t cycle = 0; cycle < 4; cycle++) {
		run_cycle(&log, cycle);
		ck_assert_uint_eq(log.requests[0], 25 * (cycle + 1));
	}
	ck_assert_uint_eq(log.newcomers, 3 * 4);
}
END_TEST

START_TEST(churn_replaces_threads_without_losing_a_request)
{
	struct log log;

	log_init(&log, (struct traffic_shape){2, 200, .burst = 1, .churn = 4, .cycles = 1}, 1);
	run_cycle(&log, 0);
	ck_assert_uint_eq(log.requests[0], 200);
	ck_assert_uint_ge(log.newcomers, 200 / 7);
	ck_assert_uint_lt(log.newcomers, 100);
}
END_TEST

/* The run began long ago, so nothing waits: bursts were due 2,000 seconds apart. */
START_TEST(lateness_counts_from_when_the_burst_was_due)
{
	const uint64_t unit = 1000 * (uint64_t)1000000000;
	struct log log;

	log_init(&log, (struct traffic_shape){1, 6, .rate = 0.001, .burst = 2, .cycles = 1}, 1);
	log.traffic.origin -= 5 * unit;
	run_cycle(&log, 0);
	for (uint64_t i = 0; i < 6; i++)
		ck_assert_uint_eq(log.late[i] / unit, 5 - i / 2 * 2);
}
END_TEST

START_TEST(percentiles_are_a_little_high_at_most)
{
	static const double percents[] = {1, 50, 99, 99.9};
	struct latency *part = xcalloc(1, sizeof(*part)), *total = xcalloc(1, sizeof(*total));

	for (uint64_t i = 1; i <= 100000; i++)
		latency_record(part, i * 1000);
	latency_add(total, part);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
		double ratio = (double)latency_percentile(total, percents[i]) / (percents[i] * 1e6);

		ck_assert_msg(ratio >= 1 && ratio <= 33.0 / 32, "%g at %g", ratio, percents[i]);
	}
	ck_assert_uint_eq(latency_percentile(total, 100), 100000000);
	latency_record(total, UINT64_MAX);
	ck_assert_uint_eq(latency_percentile(total, 100), UINT64_MAX);
	free(total);
	free(part);
}
END_TEST

void suite_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, as_many_requests_as_sources_reach_each_once, 1, MAX_THREADS + 1);
	tcase_add_test(tests, cycles_share_the_requests);
	tcase_add_test(tests, churn_replaces_threads_without_losing_a_request);
	tcase_add_test(tests, lateness_counts_from_when_the_burst_was_due);
	tcase_add_test(tests, percentiles_are_a_little_high_at_most);
}
