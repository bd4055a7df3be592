/* In a worker: tells the layer's clients where a scenario and each of its calls begin and end. */
#ifndef VERIFY_INSTRUMENT_H
#define VERIFY_INSTRUMENT_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/protocol/worker-api.h"

/* The scheduler's tasks for the threads that make a scenario's `before` and `after` requests. */
#define BEFORE_TASK 5000
#define AFTER_TASK 5001

/* A call into a library. */
struct library_call {
	struct step *step;
	/* Of a three-call request. One array for both inputs is listed once. */
	const struct caller_array *arrays;
	size_t n_arrays;
	const void *object; /* after init_driver(): what it returned */
};

/*
 * Once for each process. @p give_up ends it at once, when a client has reported why the subject's
 * threads cannot go on. False if @p api is NULL, or lacks a client.
 */
bool instrument_attach(struct worker_api *api, void (*give_up)(void));

/* First on each thread that makes requests. @p first is its first step. */
void instrument_begin_thread(const struct step *first, unsigned int threads);

/* Around each call, on its thread. At its end a driver's step must have its status. */
void instrument_begin_call(const struct library_call *call);
void instrument_end_call(const struct library_call *call);

/* After the last call, before the library is unloaded: lets go of what is held back. */
void instrument_drain(void);

#endif
