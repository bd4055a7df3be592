/*
 * Crash isolation: finding the request that made a worker crash, exit or hang.
 *
 * The suspects come from the executor's notes in the shared memory. Each is tried alone. If none
 * dies, each of the likeliest items is tried among more requests of its own kind. The verb runs
 * these probes, each of which may cost a process, and turns the answer into findings.
 */
#ifndef SUPERVISOR_CRASH_ISOLATE_H
#define SUPERVISOR_CRASH_ISOLATE_H

#include "testbench/worker/worker-shm.h"

struct suspect {
	size_t item;
	unsigned int thread;
	uint64_t index, time;
	bool in_flight; /* one that has ended may have done the damage, as by keeping a lock */
};

/*
 * Those in flight from the oldest, which is where a hang began; then the others from the latest.
 * Each item is below @p n_items, even after a wild write. Release the result with free().
 */
struct suspect *suspects_list(const struct worker_shm *worker_shm, unsigned int threads,
			      size_t n_items, size_t *count);

/* The item that is being loaded or built, or @p n_items. */
size_t suspects_get_preparing(const struct worker_shm *worker_shm, size_t n_items);

#define CRASH_MAX_ITEMS_TRIED 8

enum probe_result {
	PROBE_SURVIVED,
	PROBE_DIED,
	PROBE_NO_MORE, /* it was not tried, and no later one will be */
};

struct crash_search {
	const struct suspect *suspects; /* in the order in which to try them alone */
	size_t count;
	bool finds_all; /* it goes on after one has died alone */
	enum probe_result (*try_alone)(const struct suspect *suspect, void *context);
	/* Both may be NULL. Higher ranks are likelier, and one below 0 is no suspect there. */
	enum probe_result (*try_among_its_own)(const struct suspect *suspect, void *context);
	int (*rank)(const struct suspect *suspect, void *context);
	void *context;
};

struct crash_cause {
	const struct suspect *culprit; /* or NULL */
	bool is_proven;		       /* otherwise it is only the likeliest */
	bool has_untried_items;	       /* perhaps, beyond CRASH_MAX_ITEMS_TRIED */
};

struct crash_cause crash_isolate(const struct crash_search *search);

#endif
