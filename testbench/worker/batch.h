/*
 * The "batch" service: prepares some vectors, then deals their runs to threads.
 *
 * Request: task, parameters, probe, rehearsal (see builders.h), threads, seed, and items of
 * {file, entry, name, file_name, result, round, runs}.
 * Messages: item (its index in the request) with any of findings, facts, skip, xfail, bad_input,
 * machine_trouble.
 */
#ifndef WORKER_BATCH_H
#define WORKER_BATCH_H

#include "testbench/worker/service.h"
#include "testbench/worker/task.h"

/* Each thread can have a vector of its own. */
#define BATCH_MAX_ITEMS HOST_MAX_THREADS

/* In the shared memory's service area. */
struct batch_shm {
	struct batch_tally {
		atomic_uint in_flight;	/* runs, or 1 while it is being prepared */
		atomic_bool is_running; /* the device has been at it while nothing finished */
		_Atomic uint64_t runs, nanoseconds; /* of those that finished */
	} items[BATCH_MAX_ITEMS];
};

extern const struct service batch_service;

/* The tasks that requests may name. The list ends with NULL, and must last. */
void batch_offer_tasks(const struct task *const *list);

#endif
