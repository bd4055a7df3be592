/*
 * When the host's threads make their requests. Each thread takes turns, counted from 0; turn n of
 * thread t is request number n * threads + t of the run.
 */
#ifndef HOST_TRAFFIC_H
#define HOST_TRAFFIC_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct traffic_shape {
	unsigned int threads;
	uint64_t requests; /* in all; 0 for no limit */
	double duration;   /* in seconds; 0 for no limit */
	uint64_t least;	   /* requests that are made although the duration is over */
	double rate;	   /* requests a second in all; 0 for a closed loop */
	uint64_t burst;	   /* with a rate, how many requests are due at one instant; at least 1 */
	uint64_t churn;	   /* a thread is replaced after about this many requests; 0 for never */
	uint64_t cycles;   /* equal parts of the run, between which all threads end; at least 1 */
};

struct traffic_turn {
	unsigned int thread;
	size_t source;	/* the sources take turns */
	uint64_t index; /* counts this thread's requests to this source */
	uint64_t late;	/* nanoseconds since it was due */
};

struct traffic_generator {
	struct traffic_shape shape;
	size_t n_sources;
	_Atomic uint64_t *turns; /* each thread's next, which the run advances */

	/* Asked before each request, and now and then during a wait for one. */
	bool (*go_on)(void *context);
	void *context;

	/* Set by traffic_begin_cycle(). */
	uint64_t origin;
	uint64_t end_number; /* of the first request that is not in the cycle */
	double end_time;
};

/* Cycles count from 0. @p origin is the clock_now() that stands for the start of the run. */
void traffic_begin_cycle(struct traffic_generator *traffic, uint64_t cycle, uint64_t origin);

/*
 * Waits until the next request of @p thread is due. @p is_first says that it has had no turn in
 * this cycle. @return false if it has none left there
 */
bool traffic_await_turn(const struct traffic_generator *traffic, unsigned int thread, bool is_first,
			struct traffic_turn *turn);

/* With churn: how many turns a new thread takes before it is replaced. */
uint64_t traffic_get_lifetime(const struct traffic_generator *traffic, unsigned int thread);

#endif
