/*
 * The executor: the one way in which a worker makes requests on threads. A request is a run of a
 * vector, a turn of stress traffic, or a call into the target of `verify`.
 *
 * A service says which request comes next, and makes it between request_begin() and
 * request_answered(). The executor starts and replaces the threads, ends the worker if one is lost,
 * puts the requests on the timeline, and tells the supervisor of progress and of what is in flight.
 * None of that takes a lock, which would order the threads and hide a driver's races.
 */
#ifndef WORKER_EXECUTOR_H
#define WORKER_EXECUTOR_H

#include "testbench/worker/worker-shm.h"

#include <limits.h>

#define REQUEST_NO_THREAD UINT_MAX

struct executor {
	struct worker_shm *worker_shm;
	unsigned int threads;
	/* Makes request number @p turn of @p thread. @return false if the thread has no more */
	bool (*take_turn)(unsigned int thread, uint64_t turn, void *context);
	/* After how many turns a new thread takes that one's place; or NULL for never. */
	uint64_t (*get_lifetime)(unsigned int thread, void *context);
	void *context;
	/*
	 * The layer follows the threads, and may schedule them. They are then only joined, and the
	 * service sees to a lost one.
	 */
	bool is_followed;
};

/* Releases the threads together, and waits for them. It ends the worker if they cannot start. */
void executor_run(const struct executor *executor);

struct request {
	struct worker_shm *worker_shm;

	/* For the timeline. */
	const char *name;	    /* or NULL */
	bool shows_index;	    /* after the name */
	unsigned int shown_thread;  /* as findings know it; or REQUEST_NO_THREAD */
	bool counts_toward_latency; /* in the timeline's histogram */

	/* For crash isolation. Without notes no clock is read, which would move a virtual one. */
	struct thread_notes *notes; /* its thread's; or NULL */
	size_t item;
	uint64_t index;
	bool calls_driver;

	uint64_t nanoseconds; /* out, with notes: until its answer */

	/* Private. */
	uint64_t start, span_ticket, span_start;
};

void request_begin(struct request *request);
void request_answered(struct request *request, int status, bool failed);

/* Only once its findings are sent and it is counted, or a crash could leave it looking passed. */
void request_end(const struct request *request);

/* Drops what the timeline has recorded so far, such as the rig's own setting up. */
void executor_rewind_timeline(void);

#endif
