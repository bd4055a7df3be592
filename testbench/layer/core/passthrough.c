/*
 * Keeps held commands in order with those that the engine can neither hold nor describe.
 *
 * Before such a command goes to the runtime, every held command that can run does. Where some are
 * left, behind an unset user event, their queue gets a gate: a barrier in the runtime that opens
 * when they have ended. Until then the engine runs that queue's commands on a side queue.
 *
 * From then on the runtime may have commands that it cannot finish by itself, so the engine no
 * longer blocks on them. A held command instead waits for proxies: events of the engine's own,
 * which the runtime's callbacks set.
 */
#include "config.h"

#include "testbench/layer/core/core.h"
#include "testbench/layer/core/engine-core.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/layer/core/unknown-calls.h"

#include <errno.h>

static bool uses_proxies;

static bool is_in_order(const struct queue *queue)
{
	return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static bool all_are_stuck(const void *last_serial)
{
	for (struct queue *queue = held_busy_queues(); queue; queue = queue->next_busy) {
		for (struct command *command = queue->first_held; command;
		     command = is_in_order(queue) ? NULL : command->later)
			if (command->serial <= *(const uint64_t *)last_serial &&
			    !held_is_stuck(command))
				return false;
	}
	return true;
}

void passthrough_drain(void)
{
	uint64_t last_serial = process.calls;

	for (struct queue *queue = held_busy_queues(); queue; queue = queue->next_busy) {
		engine_flush(queue);
		for (struct command *command = queue->last_held; command;
		     command = command->earlier)
			held_need(command);
	}
	engine_wait(all_are_stuck, &last_serial);
}

/* The held command that any new command of the queue follows, or NULL. */
static struct command *last_to_follow(const struct queue *queue)
{
	struct command *command = queue->last_held;

	while (command && !is_in_order(queue) && command->kind != COMMAND_BARRIER)
		command = command->earlier;
	return command;
}

static struct command *find_ungated(void)
{
	for (struct queue *queue = held_busy_queues(); queue; queue = queue->next_busy) {
		struct command *command = last_to_follow(queue);

		if (command && !command->gate && held_is_stuck(command))
			return command;
	}
	return NULL;
}

/* The caller has the turn, so the command cannot end meanwhile. */
static bool add_gate(struct command *command)
{
	struct queue *queue = command->queue;
	cl_context context = queue->object.context->object.handle;

	if (!queue->side)
		queue->side = RUNTIME(
			clCreateCommandQueue(context, queue->device->object.handle,
					     queue->properties & CL_QUEUE_PROFILING_ENABLE, NULL));
	if (queue->side)
		command->gate = RUNTIME(clCreateUserEvent(context, NULL));
	if (!command->gate)
		return false;
	queue->gates++;
	return RUNTIME(clEnqueueBarrierWithWaitList(queue->object.handle, 1, &command->gate,
						    NULL)) == CL_SUCCESS;
}

void passthrough_open_gate(struct command *command)
{
	command->queue->gates--;
	RUNTIME(clSetUserEventStatus(command->gate, CL_COMPLETE));
	RUNTIME(clReleaseEvent(command->gate));
}

static struct queue *find_unsettled(void)
{
	struct queue *queue = held_busy_queues();

	while (queue && queue->settled == queue->forwarded)
		queue = queue->next_busy;
	return queue;
}

/* The commands that are held now have no proxies, and the runtime can still finish all it has. */
static void begin_using_proxies(void)
{
	struct queue *queue;

	while (!uses_proxies && (queue = find_unsettled())) {
		uint64_t forwarded = queue->forwarded;

		object_keep(queue);
		RUNTIME(clFinish(queue->object.handle));
		queue->settled = forwarded;
		object_let_go(queue);
	}
	uses_proxies = true;
}

void passthrough_prepare(void)
{
	struct command *command;

	passthrough_drain();
	begin_using_proxies();
	if (!find_ungated())
		return;
	engine_take_turn(&uses_proxies);
	while ((command = find_ungated())) {
		if (!add_gate(command)) {
			journal_fail(ENOMEM);
			break;
		}
	}
	engine_give_turn(&uses_proxies);
}

bool passthrough_uses_proxies(void)
{
	return uses_proxies;
}

static void CL_CALLBACK set_proxy(cl_event handle, cl_int status, void *data)
{
	struct event *proxy = data;
	bool was_inside = layer_arrive();

	(void)handle;
	proxy->user_status = status;
	object_unpin(proxy);
	engine_rouse();
	layer_depart(was_inside);
}

/* Gives it pinned; or NULL, if the runtime does not take @p handle for an event. */
static struct event *new_proxy(cl_event handle, struct context *context)
{
	cl_command_queue queue = NULL;
	cl_int status = CL_QUEUED;
	struct event *proxy;

	if (ASK(clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS, status) != CL_SUCCESS)
		return NULL;
	proxy = object_pin(layer_alloc(sizeof(*proxy)));
	proxy->object.kind = OBJECT_EVENT;
	proxy->object.context = object_pin(context);
	proxy->user = proxy->proxy = true;
	proxy->user_status = status;
	if (status <= CL_COMPLETE)
		return proxy;
	object_pin(proxy);
	status = RUNTIME(clSetEventCallback(handle, CL_COMPLETE, set_proxy, proxy));
	if (status != CL_SUCCESS) {
		proxy->user_status = status;
		proxy->object.pins--;
	}
	RUNTIME(clGetEventInfo(handle, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
			       NULL));
	if (queue)
		RUNTIME(clFlush(queue));
	return proxy;
}

/* The queue's `marker` comes to stand for all that the runtime has on it. */
static cl_int mark(struct queue *queue)
{
	uint64_t given = queue->forwarded + unknown.enqueues;
	struct event *proxy;
	cl_event marker;
	cl_int status;

	if (queue->marked == given)
		return CL_SUCCESS;
	status = RUNTIME(clEnqueueMarkerWithWaitList(queue->object.handle, 0, NULL, &marker));
	if (status != CL_SUCCESS)
		return status;
	proxy = new_proxy(marker, queue->object.context);
	RUNTIME(clReleaseEvent(marker));
	object_unpin(queue->marker);
	queue->marker = proxy;
	queue->marked = given;
	return CL_SUCCESS;
}

cl_int passthrough_add_proxies(struct command *command)
{
	struct common_args common = command_common_args(command->id, &command->args);
	struct queue *queue = command->queue;
	cl_int status;

	if (command->has_foreign_waits)
		begin_using_proxies();
	if (!uses_proxies)
		return CL_SUCCESS;
	for (cl_uint i = 0; common.wait && i < *common.n_wait; i++) {
		struct event *event = object_find_usable(OBJECT_EVENT, (*common.wait)[i]);

		if (event && engine_event_status(event, &status))
			continue;
		event = new_proxy((*common.wait)[i], queue->object.context);
		if (!event)
			return CL_INVALID_EVENT_WAIT_LIST;
		*LAYER_PUSH(command->wait, command->n_wait) = event;
	}
	if (!is_in_order(queue) && !command->after_all)
		return CL_SUCCESS;
	status = mark(queue);
	/* The failure of a command that has ended is no reason to end later ones. */
	if (queue->marker && queue->marker->user_status > CL_COMPLETE)
		*LAYER_PUSH(command->wait, command->n_wait) = object_pin(queue->marker);
	return status;
}
