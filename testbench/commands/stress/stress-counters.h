/* What a stress run counts. It lives in the shared memory's service area, and so survives a crash.
 */
#ifndef STRESS_STRESS_COUNTERS_H
#define STRESS_STRESS_COUNTERS_H

#include "host/latency.h"
#include "testbench/commands/stress/coverage.h"
#include "testbench/worker/worker-shm.h"

/* A source of requests is a workload, a user's vector or a harness. All vectors form one group. */
#define MAX_SOURCES 65536
#define MAX_GROUPS 32

struct source_tally {
	_Atomic uint64_t begun, requests, nanoseconds; /* requests are those that were judged */
	_Atomic uint64_t excused; /* requests that gave an allowed error in place of values */
	_Atomic uint64_t faulted; /* those that failed cleanly while a fault fired */
	_Atomic uint64_t digest;  /* the sum of the stimulus's hashes */
};

struct group_tally {
	struct latency latency;
	struct coverage coverage;
};

struct thread_tally {
	_Alignas(64) _Atomic uint64_t requests;
	_Atomic uint64_t nanoseconds;
};

/* The worker's resident memory at one moment. */
struct footprint {
	_Atomic uint64_t bytes; /* 0 until it has been measured */
	_Atomic uint64_t at;	/* nanoseconds into the run */
};

struct tally {
	/* How far the run has come. A new worker carries on from here. */
	_Atomic uint64_t elapsed; /* nanoseconds of traffic */
	_Atomic uint64_t cycle;
	_Atomic uint64_t turns[HOST_MAX_THREADS];
	_Atomic uint64_t planned; /* this shard's share of --requests; or 0 */

	_Atomic uint64_t faults; /* that have fired */

	struct footprint warm, end;
	struct thread_tally threads[HOST_MAX_THREADS];
	struct group_tally groups[MAX_GROUPS];
	struct source_tally sources[MAX_SOURCES];
};

_Static_assert(sizeof(struct tally) <= WORKER_SHM_SERVICE_BYTES, "the tally must fit the board");

/* Relaxed: counting must not order the threads, or it would hide a driver's races. */
#define TALLY_ADD(counter, amount) \
	atomic_fetch_add_explicit(&(counter), (amount), memory_order_relaxed)
#define TALLY_SET(counter, value) atomic_store_explicit(&(counter), (value), memory_order_relaxed)
#define TALLY_GET(counter) atomic_load_explicit(&(counter), memory_order_relaxed)

/* A zeroed one for totals. Release it with free(). */
struct tally *tally_new(void);

/* Adds the counts of a worker that is no longer running, and takes over how far it came. */
void tally_add(struct tally *total, const struct tally *part, unsigned int threads,
	       size_t n_sources);

uint64_t tally_count_requests(const struct tally *tally, unsigned int threads);

/* The planned turns that no thread has taken. */
uint64_t tally_count_turns_left(const struct tally *tally, unsigned int threads);

#endif
