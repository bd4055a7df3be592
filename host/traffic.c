#include "config.h"

#include "host/traffic.h"

#include "host/host-threads.h"
#include "util/clock.h"
#include "util/rng.h"

#include <math.h>
#include <pthread.h>

/* A waiting thread asks this often whether to go on. */
#define NAP_SECONDS 0.2

struct cycle {
	const struct traffic_generator *traffic;
	uint64_t end_number; /* of the first request that is not in it */
	double end_time;
	uint64_t least_turns; /* that take all threads together once through the sources */
	atomic_int error;
};

/* A place in the traffic. With churn, one thread after another fills it. */
struct slot {
	struct cycle *cycle;
	unsigned int thread;
	bool has_run, finished; /* in this cycle */
	bool in_request;
};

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

/* However slow the start is, every source gets a request, and so does every cycle. */
static bool time_is_up(const struct slot *slot, uint64_t turn, double now)
{
	return now >= slot->cycle->end_time && slot->has_run && turn >= slot->cycle->least_turns;
}

/* @return false if the thread has no turn left in this cycle */
static bool take_turn(struct slot *slot)
{
	const struct cycle *cycle = slot->cycle;
	const struct traffic_generator *traffic = cycle->traffic;
	const struct traffic_shape *shape = &traffic->shape;
	uint64_t turn = traffic->turns[slot->thread], number = turn * shape->threads + slot->thread;
	double due = shape->rate > 0 ? (double)(number - number % shape->burst) / shape->rate : 0;

	if (number >= cycle->end_number || !wait_until(traffic, fmin(due, cycle->end_time)))
		return false;

	double now = clock_seconds_since(traffic->origin);
	struct traffic_turn request = {
		.thread = slot->thread,
		.source = (first_source(traffic, slot->thread) + turn) % traffic->n_sources,
		.index = turn / traffic->n_sources,
	};

	if (due >= cycle->end_time || time_is_up(slot, turn, now))
		return false;
	if (shape->rate > 0)
		request.late = (uint64_t)((now - due) * 1e9);
	/* First, so that a run which is resumed after a crash does not repeat the request. */
	atomic_store_explicit(&traffic->turns[slot->thread], turn + 1, memory_order_relaxed);
	slot->in_request = true;
	traffic->request(&request, traffic->context);
	slot->in_request = false;
	slot->has_run = true;
	return true;
}

static void *take_turns(void *argument)
{
	struct slot *slot = argument;
	const struct traffic_generator *traffic = slot->cycle->traffic;
	uint64_t churn = traffic->shape.churn;
	uint64_t chance = rng_derive(slot->thread, traffic->turns[slot->thread]);
	uint64_t lifetime = churn ? 1 + chance % (2 * churn - 1) : UINT64_MAX;

	while (lifetime-- && !slot->finished)
		slot->finished = !take_turn(slot);
	return NULL;
}

static void fill_slot(unsigned int thread, void *context)
{
	struct cycle *cycle = context;
	struct slot slot = {.cycle = cycle, .thread = thread};

	if (!cycle->traffic->shape.churn)
		take_turns(&slot);
	while (!slot.finished) {
		pthread_t thread_id;
		int error = pthread_create(&thread_id, NULL, take_turns, &slot);

		if (error) {
			cycle->error = error;
			return;
		}
		pthread_join(thread_id, NULL);
		if (slot.in_request)
			pthread_exit(
				NULL); /* its thread was lost, and only this thread is watched */
	}
}

static void on_lost_thread(void *context)
{
	const struct traffic_generator *traffic = ((const struct cycle *)context)->traffic;

	if (traffic->on_lost)
		traffic->on_lost(traffic->context);
}

int traffic_run(const struct traffic_generator *traffic)
{
	const struct traffic_shape *shape = &traffic->shape;
	uint64_t parts = traffic->cycle + 1;
	struct cycle cycle = {
		.traffic = traffic,
		.end_number = UINT64_MAX,
		.end_time = INFINITY,
		.least_turns = (traffic->n_sources + shape->threads - 1) / shape->threads,
	};

	if (shape->requests)
		cycle.end_number =
			(uint64_t)((unsigned __int128)shape->requests * parts / shape->cycles);
	if (shape->duration > 0)
		cycle.end_time = shape->duration * (double)parts / (double)shape->cycles;

	int error = host_run_watched(shape->threads, fill_slot, on_lost_thread, &cycle);

	return error ? error : cycle.error;
}
