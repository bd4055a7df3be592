/* What a stress run counts. It is in the shared memory, and so survives a crash. */
#ifndef STRESS_STRESS_COUNTERS_H
#define STRESS_STRESS_COUNTERS_H

#include "host/latency.h"
#include "testbench/commands/stress/coverage.h"
#include "testbench/worker/worker-shm.h"

/* A source of requests is a workload, a user's vector or a harness. All vectors form one group. */
#define MAX_SOURCES 65536
#define MAX_GROUPS 32

struct source_counters {
	_Atomic uint64_t begun, requests, nanoseconds; /* requests are those that were judged */
	_Atomic uint64_t excused; /* requests that gave an allowed error in place of values */
	_Atomic uint64_t faulted; /* those that failed cleanly while a fault fired */
	_Atomic uint64_t digest;  /* the sum of the stimulus's hashes */
};

struct group_counters {
	struct latency latency;
	struct coverage coverage;
};

struct thread_counters {
	_Alignas(64) _Atomic uint64_t requests;
	_Atomic uint64_t nanoseconds;
};

/* The worker's resident memory at one moment. */
struct footprint {
	_Atomic uint64_t bytes; /* 0 until it has been measured */
	_Atomic uint64_t at;	/* nanoseconds into the run */
};

struct stress_counters {
	/* How far the run has come. A new worker carries on from here. */
	_Atomic uint64_t elapsed; /* nanoseconds of traffic */
	_Atomic uint64_t cycle;
	_Atomic uint64_t turns[HOST_MAX_THREADS];
	_Atomic uint64_t planned; /* this shard's share of --requests; or 0 */

	_Atomic uint64_t faults; /* that have fired */
	struct footprint warm, end;
	struct thread_counters threads[HOST_MAX_THREADS];
	struct group_counters groups[MAX_GROUPS];
	struct source_counters sources[MAX_SOURCES];
};

/* Relaxed: counting must not order the threads, or it would hide a driver's races. */
#define COUNTER_ADD(counter, amount) \
	atomic_fetch_add_explicit(&(counter), (amount), memory_order_relaxed)
#define COUNTER_SET(counter, value) atomic_store_explicit(&(counter), (value), memory_order_relaxed)
#define COUNTER_GET(counter) atomic_load_explicit(&(counter), memory_order_relaxed)

/* A zeroed one for totals. Release it with free(). */
struct stress_counters *stress_counters_new(void);

/* Adds the counts of a worker that is no longer running, and takes over how far it came. */
void stress_counters_add(struct stress_counters *total, const struct stress_counters *part,
			 unsigned int threads, size_t n_sources);

uint64_t stress_counters_count_requests(const struct stress_counters *counters,
					unsigned int threads);

/* The planned turns that no thread has taken. */
uint64_t stress_counters_count_turns_left(const struct stress_counters *counters,
					  unsigned int threads);

#endif
