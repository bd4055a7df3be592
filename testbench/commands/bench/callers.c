#include "config.h"

#include "testbench/commands/bench/callers.h"

#include "host/host-threads.h"
#include "util/clock.h"
#include "util/interrupt.h"
#include "util/rng.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A thread takes turns with two requests, so an output that was left as it was is wrong. */
#define N_VARIANTS 2

/*
 * Inputs repeat after this many elements, so that what is expected stays in the cache and the check
 * reads only the output from memory. It is a prime, so a misplaced chunk or work-group still shows.
 */
#define PERIOD 16381

struct caller {
	int *input1, *input2, *output;
	struct {
		int w1, w2;
		int *expected; /* one period */
	} variants[N_VARIANTS];
	size_t turn;

	/* Of the last round. */
	uint64_t requests, end;
	uint64_t waited, longest_wait; /* in run_driver() */
	int status;
	bool is_wrong;

	uint64_t timed_requests; /* in the rounds after the first */
};

struct callers {
	const char *name;
	const struct plugin *driver;
	void *object;
	unsigned int threads, size;
	struct caller *each;

	uint64_t duration;
	_Atomic uint64_t start; /* when the round's first thread began */

	unsigned int rounds;
	uint64_t longest_wait; /* in the rounds after the first */
	bool has_lost_thread;
};

static int *random_array(struct rng *rng, size_t count)
{
	int *array = xcalloc(count, sizeof(*array));

	for (size_t i = 0; i < count; i++)
		array[i] = i < PERIOD ? (int)rng_next(rng) : array[i - PERIOD];
	return array;
}

static void prepare(struct caller *caller, size_t size, struct rng rng)
{
	size_t period = MIN(size, PERIOD);

	caller->input1 = random_array(&rng, size);
	caller->input2 = random_array(&rng, size);
	caller->output = xcalloc(size, sizeof(int));
	for (size_t v = 0; v < N_VARIANTS; v++) {
		uint32_t w1 = (uint32_t)rng_next(&rng), w2 = (uint32_t)rng_next(&rng);
		int *expected = xcalloc(period, sizeof(int));

		for (size_t i = 0; i < period; i++) {
			uint32_t a = (uint32_t)caller->input1[i], b = (uint32_t)caller->input2[i];

			expected[i] = (int)(w1 * a * a + w2 * b * b);
		}
		caller->variants[v].w1 = (int)w1;
		caller->variants[v].w2 = (int)w2;
		caller->variants[v].expected = expected;
	}
}

struct callers *callers_new(const char *name, const struct plugin *driver, void *object,
			    unsigned int threads, unsigned int size, uint64_t seed)
{
	struct callers *callers = xcalloc(1, sizeof(*callers));

	*callers =
		(struct callers){name,	  driver, object,
				 threads, size,	  .each = xcalloc(threads, sizeof(struct caller))};
	for (unsigned int i = 0; i < threads; i++)
		prepare(&callers->each[i], size, (struct rng){rng_derive(seed, i)});
	return callers;
}

void callers_free(struct callers *callers)
{
	for (unsigned int i = 0; i < callers->threads; i++) {
		struct caller *caller = &callers->each[i];

		for (size_t v = 0; v < N_VARIANTS; v++)
			free(caller->variants[v].expected);
		free(caller->input1);
		free(caller->input2);
		free(caller->output);
	}
	free(callers->each);
	free(callers);
}

uint64_t callers_get_bytes(unsigned int threads, unsigned int size)
{
	return threads * sizeof(int) *
	       (3 * (uint64_t)size + N_VARIANTS * (uint64_t)MIN(size, PERIOD));
}

static bool is_right(const int *output, const int *expected, size_t size)
{
	for (size_t first = 0; first < size; first += PERIOD) {
		if (memcmp(output + first, expected, MIN(size - first, PERIOD) * sizeof(int)) != 0)
			return false;
	}
	return true;
}

static bool call_once(const struct callers *callers, struct caller *caller)
{
	size_t v = caller->turn++ % N_VARIANTS;
	uint64_t start = clock_now();

	caller->status = callers->driver->run(callers->object, callers->size, caller->input1,
					      caller->input2, caller->variants[v].w1,
					      caller->variants[v].w2, caller->output);

	uint64_t wait = clock_now() - start;
	caller->waited += wait;
	caller->longest_wait = MAX(caller->longest_wait, wait);
	caller->is_wrong = !is_right(caller->output, caller->variants[v].expected, callers->size);
	caller->requests++;
	caller->end = clock_now();
	return caller->status == 0 && !caller->is_wrong;
}

static void call_until_deadline(unsigned int thread, void *context)
{
	struct callers *callers = context;
	struct caller *caller = &callers->each[thread];
	uint64_t unset = 0;

	atomic_compare_exchange_strong(&callers->start, &unset, clock_now());

	uint64_t deadline = callers->start + callers->duration;
	caller->requests = caller->waited = caller->longest_wait = 0;
	while (call_once(callers, caller) && caller->end < deadline && !interrupt_signal())
		continue;
}

static bool judge(const struct callers *callers, const struct caller *caller, struct result *result)
{
	if (caller->status != 0)
		findings_append_blamed(&result->findings, RULE_WRONG_STATUS, BLAME_UNKNOWN,
				       "%s: run_driver() returned %d, expected 0", callers->name,
				       caller->status);
	else if (caller->is_wrong)
		findings_append_blamed(&result->findings, RULE_WRONG_OUTPUT, BLAME_UNKNOWN,
				       "%s: the output differs from the reference model",
				       callers->name);
	return caller->status == 0 && !caller->is_wrong;
}

static void count_round(struct callers *callers)
{
	if (callers->rounds++ == 0)
		return;
	for (struct caller *each = callers->each; each < callers->each + callers->threads; each++) {
		each->timed_requests += each->requests;
		callers->longest_wait = MAX(callers->longest_wait, each->longest_wait);
	}
}

static void note_lost_thread(void *context)
{
	((struct callers *)context)->has_lost_thread = true;
}

static double run_round(void *context, double seconds, struct result *result)
{
	struct callers *callers = context;
	uint64_t requests = 0, end = 0;

	callers->duration = (uint64_t)(seconds * 1e9);
	callers->start = 0;

	int error =
		host_run_watched(callers->threads, call_until_deadline, note_lost_thread, callers);
	if (callers->has_lost_thread) {
		findings_append(&result->findings, RULE_EXIT,
				"%s: a call ended the caller's thread instead of returning",
				callers->name);
		return 0;
	}
	if (error) {
		result_set_trouble(result, TROUBLE_MACHINE, "cannot start %u threads: %s",
				   callers->threads, strerror(error));
		return 0;
	}
	for (unsigned int i = 0; i < callers->threads; i++) {
		const struct caller *caller = &callers->each[i];

		result->runs += caller->requests;
		if (!judge(callers, caller, result))
			return 0;
		requests += caller->requests;
		end = caller->end > end ? caller->end : end;
	}
	count_round(callers);
	return (double)requests * 1e9 / (double)(end - callers->start + 1);
}

struct side callers_get_side(struct callers *callers)
{
	return (struct side){callers->name, run_round, callers};
}

static double run_round_in_bytes(void *context, double seconds, struct result *result)
{
	const struct callers *callers = context;
	double rate = run_round(context, seconds, result);

	if (rate > 0 && callers->threads == 1)
		rate = (double)callers->each->requests * 1e9 / (double)(callers->each->waited + 1);
	return rate * request_megabytes(callers->size);
}

struct side callers_get_side_in_bytes(struct callers *callers)
{
	return (struct side){callers->name, run_round_in_bytes, callers};
}

struct fairness callers_get_fairness(const struct callers *callers)
{
	uint64_t least = UINT64_MAX, total = 0;

	for (unsigned int i = 0; i < callers->threads; i++) {
		least = MIN(least, callers->each[i].timed_requests);
		total += callers->each[i].timed_requests;
	}
	return (struct fairness){(double)least * callers->threads / (double)total,
				 (double)callers->longest_wait / 1e9};
}
