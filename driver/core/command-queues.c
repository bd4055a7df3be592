#include "config.h"

#include "driver/core/command-queues.h"

#include "driver/core/drain.h"
#include "driver/core/heap.h"

/* Up to this many queues, even steps that follow each other get one each. */
#define SPREAD_LANES 4

struct lane {
	cl_command_queue queue;
	const struct chain *last;
};

struct chain {
	size_t lane;
	size_t end; /* how many commands there were once its last was added; 0 before its first */
};

static struct pool_key queue_key(const struct schedule *schedule)
{
	return (struct pool_key){.flags = schedule->properties};
}

static int add_lane(struct schedule *schedule)
{
	struct clrig_device *device = schedule->device;
	cl_command_queue queue = core_pool_take(device->queues, queue_key(schedule));
	cl_int rc = 0;

	if (!queue)
		queue = clCreateCommandQueue(device->context, device->entry.id,
					     schedule->properties, &rc);
	if (rc == 0)
		schedule->lanes[schedule->n_lanes++].queue = queue;
	return core_check(schedule->failure, "clCreateCommandQueue", rc);
}

int core_schedule_open(struct schedule *schedule, struct clrig_device *device, size_t n_steps,
		       enum clrig_queue_mode mode, bool profiling, struct clrig_failure *failure,
		       struct progress *progress)
{
	*schedule = (struct schedule){
		.device = device,
		.mode = mode,
		.failure = failure,
		.progress = progress,
		.lanes = calloc(n_steps + 1, sizeof(struct lane)),
		.chains = calloc(n_steps + 1, sizeof(struct chain)),
		.n_chains = n_steps + 1,
	};
	if (!schedule->lanes || !schedule->chains)
		return core_check(failure, "malloc", CL_OUT_OF_HOST_MEMORY);
	if (mode == CLRIG_QUEUE_OUT_OF_ORDER)
		schedule->properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	if (profiling)
		schedule->properties |= CL_QUEUE_PROFILING_ENABLE;
	return add_lane(schedule);
}

/* Makes the next command wait for @p chain, unless it is known to be over. */
static void follow(struct schedule *schedule, const struct chain *chain)
{
	if (schedule->mode == CLRIG_QUEUE_IN_ORDER || chain->end <= schedule->n_settled)
		return;

	cl_event event = schedule->pending[chain->end - schedule->n_settled - 1];
	for (cl_uint i = 0; i < schedule->n_waits; i++) {
		if (schedule->waits[i] == event)
			return;
	}
	schedule->waits[schedule->n_waits++] = event;
}

void core_schedule_set_clock(struct schedule *schedule, uint64_t *clock)
{
	schedule->clock = schedule->properties & CL_QUEUE_PROFILING_ENABLE ? clock : NULL;
}

static size_t get_step(const struct schedule *schedule)
{
	return schedule->chain == schedule->chains
		       ? CLRIG_NONE
		       : (size_t)(schedule->chain - schedule->chains) - 1;
}

static void begin(struct schedule *schedule, struct chain *chain, size_t lane, uint64_t *clock)
{
	chain->lane = lane;
	schedule->chain = chain;
	atomic_store_explicit(&schedule->progress->step, get_step(schedule), memory_order_relaxed);
	schedule->lanes[lane].last = chain;
	schedule->queue = schedule->lanes[lane].queue;
	schedule->n_waits = 0;
	core_schedule_set_clock(schedule, clock);
}

void core_schedule_begin_uploads(struct schedule *schedule, uint64_t *clock)
{
	begin(schedule, &schedule->chains[0], 0, clock);
}

/* A step shares an in-order queue only with one that it has to follow anyway. */
static size_t choose_lane(const struct schedule *schedule, const struct clrig_step *step)
{
	if (schedule->mode != CLRIG_QUEUE_SEVERAL)
		return 0;
	for (size_t i = 0; schedule->n_lanes >= SPREAD_LANES && i < step->n_after; i++) {
		const struct chain *before = &schedule->chains[step->after[i] + 1];

		if (schedule->lanes[before->lane].last == before)
			return before->lane;
	}
	return schedule->n_lanes;
}

static void show_waiting(struct progress *progress, const struct schedule *schedule)
{
	pthread_mutex_lock(&progress->lock);
	progress->waiting = schedule;
	pthread_mutex_unlock(&progress->lock);
}

static int wait_for(const struct schedule *schedule, size_t count, const cl_event *events)
{
	if (count == 0)
		return 0;
	show_waiting(schedule->progress, schedule);

	int rc = clWaitForEvents((cl_uint)count, events);

	show_waiting(schedule->progress, NULL);
	return rc;
}

/* The first command that is running, or else the first that is not over. */
static size_t find_pending_step(const struct schedule *schedule, bool *is_running)
{
	size_t step = CLRIG_NONE;

	for (size_t i = 0; i < schedule->n_pending && !*is_running; i++) {
		cl_int status = CL_COMPLETE;

		clGetEventInfo(schedule->pending[i], CL_EVENT_COMMAND_EXECUTION_STATUS,
			       sizeof(status), &status, NULL);
		*is_running = status == CL_RUNNING;
		if (*is_running || (status > CL_COMPLETE && step == CLRIG_NONE))
			step = schedule->steps[i];
	}
	return step;
}

size_t core_progress_find_step(struct progress *progress, bool *is_running)
{
	pthread_mutex_lock(&progress->lock);
	*is_running = false;

	size_t step = progress->waiting ? find_pending_step(progress->waiting, is_running)
					: progress->step;

	pthread_mutex_unlock(&progress->lock);
	return step;
}

/*
 * Runtimes release the dependants of an event in an order of their own: PoCL's is last come, first
 * served. Waiting here for what a step follows lets the unordered step before it start first.
 */
static int give_head_start(struct schedule *schedule)
{
	int rc = wait_for(schedule, schedule->n_waits, schedule->waits);

	return core_check(schedule->failure, "clWaitForEvents", rc);
}

int core_schedule_begin_step(struct schedule *schedule, size_t index, const struct clrig_step *step,
			     uint64_t *clock)
{
	const struct chain *previous = schedule->chain;
	bool follows_previous = previous == &schedule->chains[0];
	size_t lane = choose_lane(schedule, step);
	int rc = lane == schedule->n_lanes ? add_lane(schedule) : 0;

	if (rc != 0)
		return rc;
	begin(schedule, &schedule->chains[index + 1], lane, clock);
	follow(schedule, &schedule->chains[0]);
	for (size_t i = 0; i < step->n_after; i++) {
		const struct chain *before = &schedule->chains[step->after[i] + 1];

		follow(schedule, before);
		follows_previous |= before == previous;
	}
	return follows_previous ? 0 : give_head_start(schedule);
}

void core_schedule_begin_downloads(struct schedule *schedule, uint64_t *clock)
{
	begin(schedule, &schedule->chains[0], 0, clock);
	for (size_t i = 0; i < schedule->n_chains; i++)
		follow(schedule, &schedule->chains[i]);
}

/*
 * Only its event tells that a command failed, so all are waited for. With the last one first in the
 * list, the thread sleeps once.
 */
static int wait_for_pending(const struct schedule *schedule)
{
	cl_event events[SCHEDULE_WINDOW];
	size_t count = schedule->n_pending;

	for (size_t i = 0; i < count; i++)
		events[i] = schedule->pending[count - 1 - i];
	return wait_for(schedule, count, events);
}

static int add_time(cl_event event, uint64_t *clock)
{
	cl_ulong start, end;
	int rc = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start,
					 NULL);

	if (rc == 0)
		rc = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end,
					     NULL);
	if (rc == 0 && end > start)
		*clock += end - start;
	return rc;
}

static int settle(struct schedule *schedule, int rc)
{
	if (rc == 0)
		rc = core_check(schedule->failure, "clWaitForEvents", wait_for_pending(schedule));
	for (size_t i = 0; rc != 0 && i < schedule->n_lanes; i++)
		core_drain(schedule->lanes[i].queue, schedule->pending, schedule->n_pending);
	for (size_t i = 0; i < schedule->n_pending; i++) {
		if (rc == 0 && schedule->clocks[i])
			rc = core_check(schedule->failure, "clGetEventProfilingInfo",
					add_time(schedule->pending[i], schedule->clocks[i]));
		clReleaseEvent(schedule->pending[i]);
	}
	schedule->n_settled += schedule->n_pending;
	schedule->n_pending = 0;
	schedule->n_waits = 0;
	return rc;
}

int core_schedule_settle(struct schedule *schedule)
{
	return settle(schedule, 0);
}

int core_schedule_add(struct schedule *schedule, const char *call, int rc)
{
	if (rc != 0)
		return core_check(schedule->failure, call, rc);
	schedule->clocks[schedule->n_pending] = schedule->clock;
	schedule->steps[schedule->n_pending] = get_step(schedule);
	schedule->pending[schedule->n_pending++] = schedule->event;
	schedule->chain->end = schedule->n_settled + schedule->n_pending;
	schedule->n_waits = 0;
	follow(schedule, schedule->chain);

	/* Another queue may only wait for a command that has been flushed. */
	if (schedule->mode == CLRIG_QUEUE_SEVERAL)
		rc = core_check(schedule->failure, "clFlush", clFlush(schedule->queue));
	return schedule->n_pending == SCHEDULE_WINDOW ? settle(schedule, rc) : rc;
}

int core_schedule_add_nothing(struct schedule *schedule)
{
	if (schedule->n_waits == 0)
		return 0;
	schedule->clock = NULL;
	return core_schedule_add(schedule, "clEnqueueMarkerWithWaitList",
				 clEnqueueMarkerWithWaitList(schedule->queue, ORDERED(schedule)));
}

int core_schedule_close(struct schedule *schedule, int rc)
{
	rc = settle(schedule, rc);
	schedule->progress->step = CLRIG_NONE;
	for (size_t i = 0; i < schedule->n_lanes; i++) {
		cl_command_queue queue = schedule->lanes[i].queue;

		/* A queue that has seen a failure may be unusable. */
		if (rc == 0)
			core_pool_give(schedule->device->queues, queue_key(schedule), queue);
		else
			clReleaseCommandQueue(queue);
	}
	free(schedule->lanes);
	free(schedule->chains);
	return rc;
}
