/*
 * The watchdog decides that a worker hangs where hang-proof.h has no proof. Its rule:
 *
 *	A worker hangs when nothing has finished for --timeout seconds, not counting time in which
 *	it compiled or waited for a core. Under `verify`, whose requests are small, it hangs sooner
 *	if its threads spin: when they have used a quarter of that in CPU time, or have only locked
 *	and yielded for 30% of that quarter.
 *
 * Once a run has failed, later waits are shorter: see hang-budget.h, and `has_error` below.
 */
#ifndef SUPERVISOR_WATCHDOG_H
#define SUPERVISOR_WATCHDOG_H

#include "testbench/supervisor/hang-proof.h"
#include "testbench/supervisor/livelock-detect.h"
#include "testbench/worker/worker-shm.h"

#define WATCHDOG_TICK_SECONDS 0.1

/* For a worker under the layer whose requests are small. */
struct close_watch {
	struct hang_prover prover;
	double spin_seconds;
	bool has_free_threads; /* several make requests, with no scheduler */
	/* Whether it has failed anyway, so that an idle worker is not worth waiting for. */
	bool (*has_error)(void *context);
	void *context;
};

struct watchdog {
	/* The caller sets these, and zeroes the rest. */
	int pid;
	double timeout;
	bool is_short; /* the timeout is less than the user's, and must not cut a compiler short */
	struct close_watch *close; /* or NULL */

	/* The time since `progress` last changed. */
	struct stall {
		bool has_begun;
		uint64_t progress;
		double seconds, cpu_before;
		double compiling;	 /* seconds before those, which do not count */
		size_t resident;	 /* the most bytes that have been seen */
		unsigned int idle_ticks; /* in a row, in which no thread wanted a core */
		struct thread_clock *clocks;
		size_t n_clocks;
		struct livelock livelock;
	} stall;
	double limit; /* in seconds, that the hang has passed */
};

/* Call it once for each tick, which took @p elapsed seconds. */
enum hang watchdog_tick(struct watchdog *watchdog, uint64_t progress, enum phase phase,
			double elapsed);

void watchdog_clear(struct watchdog *watchdog);

#endif
