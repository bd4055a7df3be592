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
	uint64_t cycle;		 /* the one to run, from 0 */
	uint64_t origin;	 /* the clock_now() that stands for the start of the run */
	_Atomic uint64_t *turns; /* each thread's next, which the run advances */

	/* Asked before each request, and now and then during a wait for one. */
	bool (*go_on)(void *context);
	void (*request)(const struct traffic_turn *turn, void *context);
	void (*on_lost)(void *context); /* as for host_run_watched(); or NULL */
	void *context;
};

/* Runs what is left of one cycle. @return 0, or an errno value when a thread could not start. */
int traffic_run(const struct traffic_generator *traffic);

#endif
