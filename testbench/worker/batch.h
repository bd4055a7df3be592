/* The batch service: prepares some vectors, then runs a task with them on threads. */
#ifndef WORKER_BATCH_H
#define WORKER_BATCH_H

#include "testbench/worker/item-reply.h"
#include "testbench/worker/task.h"

/* Each thread can have a vector of its own. */
#define BATCH_MAX_ITEMS HOST_MAX_THREADS

struct batch_item {
	struct vector_place place;
	const char *file_name; /* this and `result` are as in task.h */
	size_t result;
	size_t first_round, runs;
};

/* Each reply is an item_reply. */
struct batch_request {
	const char *task;
	json_t *options; /* the task's, packed */

	bool probe;
	bool only_warms_caches;	  /* the vectors run, but the task does not */
	bool only_loads_programs; /* those that the cache has, to keep them for the next batch */
	unsigned int threads;
	uint64_t seed;
	struct batch_item *items;
	size_t count;
};

extern const struct message_type batch_request_type;

/* In the shared memory's service area. */
struct batch_shm {
	struct batch_counters {
		atomic_bool is_running; /* the device has been at it while nothing finished */
		_Atomic uint64_t runs, nanoseconds; /* of those that finished */
	} items[BATCH_MAX_ITEMS];
};

extern const struct service batch_service;

/* Fills the caches for a request's @p vectors, of which those that cannot run are NULL. */
typedef void batch_precompiler(struct rig *rig, struct worker_shm *worker_shm,
			       const struct batch_request *request,
			       const struct vector *const *vectors);

/* @p tasks are those that requests may name. The list ends with NULL, and must last. */
void batch_set_up(const struct task *const *tasks, batch_precompiler *precompile);

#endif
