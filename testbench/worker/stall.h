/*
 * Inside a worker: while nothing finishes, a thread notes in the shared memory which steps the
 * jobs in flight are at. The supervisor can then name them without an answer from a worker that
 * hangs.
 */
#ifndef WORKER_STALL_H
#define WORKER_STALL_H

#include "testbench/vector/vector.h"
#include "testbench/worker/worker-shm.h"

/* Private, but it lives on the caller's stack. */
struct stall_watch {
	struct stall_watch *next, *previous;
	const struct vector *vector;
	struct clrig_run *run;
	atomic_bool *is_running;
};

/* Bracket clrig_run_execute(). */
void stall_begin(struct stall_watch *watch, struct worker_shm *worker_shm,
		 const struct vector *vector, struct clrig_run *run);
void stall_end(struct stall_watch *watch);

/* For this thread's jobs from now on: a flag to set if the device is at one during a stall. */
void stall_set_flag(atomic_bool *is_running);

#endif
