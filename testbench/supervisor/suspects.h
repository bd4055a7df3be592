/* The requests that may have made a worker crash or hang, from its notes in worker/in-flight.h. */
#ifndef SUPERVISOR_SUSPECTS_H
#define SUPERVISOR_SUSPECTS_H

#include "testbench/worker/worker-shm.h"

struct suspect {
	size_t item;
	unsigned int thread;
	uint64_t index, time;
	bool in_flight; /* one that has ended may have done the damage, by keeping a lock for
			   instance */
};

/*
 * Those in flight from the oldest, which is where a hang began; then the others from the latest.
 * Each item is below @p n_items, even after a wild write. Release the result with free().
 */
struct suspect *suspects_list(const struct worker_shm *worker_shm, unsigned int threads,
			      size_t n_items, size_t *count);

/* The item that is being loaded or built, or @p n_items. */
size_t suspects_get_preparing(const struct worker_shm *worker_shm, size_t n_items);

#endif
