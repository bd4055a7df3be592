/*
 * The commands of one try at a job: their queues, their order, and the wait for them.
 *
 * Commands come in chains: the uploads, each step, the downloads. Within a chain each follows the
 * one before. Steps follow the uploads and their `after`; the downloads follow everything.
 */
#ifndef CORE_COMMAND_QUEUES_H
#define CORE_COMMAND_QUEUES_H

#include "driver/core/device.h"

#include <pthread.h>
#include <stdatomic.h>

/* With this many commands pending, the host waits for them, which bounds a long job's memory. */
#define SCHEDULE_WINDOW 128

/* How far a schedule has come, for other threads to see. */
struct progress {
	pthread_mutex_t lock;
	const struct schedule *waiting; /* while it waits for commands, and so does not change */
	atomic_size_t step;		/* that is being enqueued, or CLRIG_NONE */
};

struct schedule {
	/* For ENQUEUE(). */
	cl_command_queue queue;
	cl_event waits[SCHEDULE_WINDOW];
	cl_uint n_waits;
	cl_event event;

	/* The rest is private. */
	struct clrig_device *device;
	enum clrig_queue_mode mode;
	cl_command_queue_properties properties;
	struct clrig_failure *failure;
	struct progress *progress;
	struct lane *lanes;
	size_t n_lanes;
	struct chain *chains, *chain; /* the transfers' and then each step's; the current one */
	size_t n_chains;
	uint64_t *clock; /* takes the current chain's time */

	cl_event pending[SCHEDULE_WINDOW];
	uint64_t *clocks[SCHEDULE_WINDOW];
	size_t steps[SCHEDULE_WINDOW]; /* CLRIG_NONE for a transfer */
	size_t n_pending, n_settled;
};

/* Calls a clEnqueue function with the arguments between its queue and its wait list. */
#define ENQUEUE(schedule, function, ...)         \
	core_schedule_add((schedule), #function, \
			  function((schedule)->queue, __VA_ARGS__, ORDERED(schedule)))

/* The last three arguments of such a function. */
#define ORDERED(schedule) \
	(schedule)->n_waits, (schedule)->n_waits ? (schedule)->waits : NULL, &(schedule)->event

/* Notes @p call as the one that failed, unless an earlier one did. @return @p rc. */
static inline int core_check(struct clrig_failure *failure, const char *call, int rc)
{
	if (rc != 0 && !failure->call)
		failure->call = call;
	return rc;
}

/* Whatever the result, end with core_schedule_close(). */
int core_schedule_open(struct schedule *schedule, struct clrig_device *device, size_t n_steps,
		       enum clrig_queue_mode mode, bool profiling, struct clrig_failure *failure,
		       struct progress *progress);

/* Each starts a chain. With profiling, its commands' times are added to @p clock. */
void core_schedule_begin_uploads(struct schedule *schedule, uint64_t *clock);
int core_schedule_begin_step(struct schedule *schedule, size_t index, const struct clrig_step *step,
			     uint64_t *clock);
void core_schedule_begin_downloads(struct schedule *schedule, uint64_t *clock);

/* Times the rest of the current chain on another clock. */
void core_schedule_set_clock(struct schedule *schedule, uint64_t *clock);

/* Takes the result of a call that was given ORDERED(). Even after a failure, another may follow. */
int core_schedule_add(struct schedule *schedule, const char *call, int rc);

/* Stands in for a command with nothing to do, so that the order still passes through it. */
int core_schedule_add_nothing(struct schedule *schedule);

/* Waits for the commands so far. More may follow. */
int core_schedule_settle(struct schedule *schedule);

/* As clrig_run_find_step(). */
size_t core_progress_find_step(struct progress *progress, bool *is_running);

/* Waits until nothing is in flight. @return @p rc, the result so far, or else the commands'. */
int core_schedule_close(struct schedule *schedule, int rc);

#endif
