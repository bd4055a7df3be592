#include "config.h"

#include "host/traffic.h"

#include "util/clock.h"
#include "util/rng.h"

#include <math.h>

/* A waiting thread asks this often whether to go on. */
#define NAP_SECONDS 0.2

/* Spreads the threads so that the run's first requests go to one source each. */
static size_t first_source(const struct traffic_generator *traffic, size_t thread)
{
	size_t share = traffic->n_sources / traffic->shape.threads;
	size_t rest = traffic->n_sources % traffic->shape.threads;

	return share ? thread * share + (thread < rest ? thread : rest) : thread;
}

static bool wait_until(const struct traffic_generator *traffic, double time)
{
	while (traffic->go_on(traffic->context)) {
		double left = time - clock_seconds_since(traffic->origin);

		if (left <= 0)
			return true;
		nanosleep(&(struct timespec){.tv_nsec = (long)(fmin(left, NAP_SECONDS) * 1e9)},
			  NULL);
	}
	return false;
}

void traffic_begin_cycle(struct traffic_generator *traffic, uint64_t cycle, uint64_t origin)
{
	const struct traffic_shape *shape = &traffic->shape;
	uint64_t parts = cycle + 1;

	traffic->origin = origin;
	traffic->end_number = UINT64_MAX;
	traffic->end_time = INFINITY;
	if (shape->requests)
		traffic->end_number =
			(uint64_t)((unsigned __int128)shape->requests * parts / shape->cycles);
	if (shape->duration > 0)
		traffic->end_time = shape->duration * (double)parts / (double)shape->cycles;
}

bool traffic_await_turn(const struct traffic_generator *traffic, unsigned int thread, bool is_first,
			struct traffic_turn *turn)
{
	const struct traffic_shape *shape = &traffic->shape;
	uint64_t taken = traffic->turns[thread], number = taken * shape->threads + thread;
	double due = shape->rate > 0 ? (double)(number - number % shape->burst) / shape->rate : 0;

	if (number >= traffic->end_number || !wait_until(traffic, fmin(due, traffic->end_time)))
		return false;

	double now = clock_seconds_since(traffic->origin);
	/* However slow the start is, every source gets a request, and so does every cycle. */
	bool is_owed =
		is_first || taken * shape->threads < traffic->n_sources || number < shape->least;

	if (due >= traffic->end_time || (now >= traffic->end_time && !is_owed))
		return false;
	*turn = (struct traffic_turn){
		.thread = thread,
		.source = (first_source(traffic, thread) + taken) % traffic->n_sources,
		.index = taken / traffic->n_sources,
		.late = shape->rate > 0 ? (uint64_t)((now - due) * 1e9) : 0,
	};
	/* Before the request, so that a run which is resumed after a crash does not repeat it. */
	atomic_store_explicit(&traffic->turns[thread], taken + 1, memory_order_relaxed);
	return true;
}

uint64_t traffic_get_lifetime(const struct traffic_generator *traffic, unsigned int thread)
{
	return 1 + rng_derive(thread, traffic->turns[thread]) % (2 * traffic->shape.churn - 1);
}
