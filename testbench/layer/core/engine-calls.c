/* The application's enqueues, flushes, waits and event queries, while the engine is on. */
#include "config.h"

#include "testbench/layer/core/core.h"
#include "testbench/layer/core/engine-core.h"
#include "testbench/layer/core/unknown-calls.h"

#include <stdlib.h>

#define WAIT_FAILED CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

static bool has_ended(const void *command)
{
	return ((const struct command *)command)->status <= CL_COMPLETE;
}

void engine_await(const struct command *command)
{
	engine_wait(has_ended, command);
}

static bool nothing_precedes(const void *data)
{
	const struct command *command = data;
	cl_int status;

	for (size_t i = 0; i < command->n_wait; i++)
		if (engine_event_status(command->wait[i], &status) && status > CL_COMPLETE)
			return false;
	for (const struct command *held = command->queue->first_held; held; held = held->later)
		if (held->needed && held->serial < command->serial)
			return false;
	return true;
}

/*
 * The engine may later block on this queue before the application has flushed the others, so
 * what the runtime gets must be able to finish without that.
 */
static void flush_other_queues(const struct command *command)
{
	for (size_t i = 0; i < command->n_wait; i++) {
		const struct command *producer = command->wait[i]->command;

		if (producer && !producer->held && producer->queue != command->queue &&
		    object_is_usable(producer->queue))
			RUNTIME(clFlush(producer->queue->object.handle));
	}
}

static void forward(struct call *call)
{
	struct command *command = call->command;
	struct queue *queue = command->queue;

	if (command->blocking)
		engine_flush(queue);
	queue->forwarding++;
	flush_other_queues(command);
	call_forward(call);
	queue->forwarding--;
	queue->forwarded++;
	if (queue->first_held)
		engine_advance(ENGINE_CHANCE);
}

/* Only the runtime can tell whether it is an error, so it gets the call once that is in order. */
static void forward_flawed(struct call *call)
{
	struct command *command = call->command;

	if (held_precedes(command)) {
		if (held_is_gated(command)) {
			call->status = command->flaw;
			return;
		}
		held_need(command);
		engine_wait(nothing_precedes, command);
	}
	forward(call);
}

static cl_int make_token(struct command *command)
{
	cl_context context = command->queue->object.context->object.handle;
	cl_int status = CL_OUT_OF_HOST_MEMORY;

	command->token = RUNTIME(clCreateUserEvent(context, &status));
	return command->token ? CL_SUCCESS : status;
}

/* The runtime does not see the wait list, and might not see the command at all. */
static bool is_beyond_runtime(struct command *command, cl_int error)
{
	return error == CL_INVALID_CONTEXT || command->skip || held_doom(command) ||
	       held_is_gated(command);
}

/* Sets @p must_wait if the runtime is to have its say before the call returns. */
static cl_int admit(struct command *command, bool wants_event, bool *must_wait)
{
	struct doubt doubt = validate_command(command);
	cl_int status = CL_SUCCESS;

	if (doubt.certain && is_beyond_runtime(command, doubt.status))
		return doubt.status;
	*must_wait = command->blocking || (doubt.status && !held_is_gated(command));
	if (command->kind == COMMAND_MAP)
		status = submit_prepare_map(command, *must_wait);
	return status == CL_SUCCESS && wants_event ? make_token(command) : status;
}

static cl_int run_or_leave(struct command *command, bool must_wait)
{
	command->enqueuing = true;
	held_add(command);
	if (command->blocking)
		engine_flush(command->queue);
	if (must_wait) {
		held_need(command);
		engine_await(command);
	} else {
		engine_advance(ENGINE_CHANCE);
	}
	/* Another thread may be between the runtime's refusal and the command's end. */
	if (command->refused)
		engine_await(command);
	command->enqueuing = false;
	if (command->refused)
		return command->status;
	/* A map that never ran has no pointer to give. */
	if (command->status < 0 &&
	    (command->blocking || (command->mapping && !command->mapping->pointer)))
		return WAIT_FAILED;
	return CL_SUCCESS;
}

static void hold(struct call *call)
{
	struct command *command = call->command;
	cl_event **event = command_common_args(call->id, &call->args).event;
	bool wants_event = event && *event;
	bool must_wait = false;

	call->status = passthrough_add_proxies(command);
	if (call->status != CL_SUCCESS)
		return;
	engine_keep_objects(command);
	object_keep(command->queue);
	call->status = admit(command, wants_event, &must_wait);
	if (call->status == CL_SUCCESS)
		call->status = run_or_leave(command, must_wait);
	else
		engine_let_go_objects(command);
	if (call->status != CL_SUCCESS && command->kind == COMMAND_MAP)
		submit_end_mapping(command);
	if (call->status == CL_SUCCESS && wants_event) {
		/* The event takes over the keeping of the queue, which it can be asked for. */
		**event = command->token;
		return;
	}
	if (command->token)
		RUNTIME(clReleaseEvent(command->token));
	object_let_go(command->queue);
}

void engine_adopt_event(struct event *event)
{
	event->keeps_queue = true;
	if (!has_ended(event->command)) {
		event->command->event = event;
		object_keep(event);
	}
}

void engine_enqueue(struct call *call)
{
	struct command *command = call->command;
	bool unmaps_held =
		command->kind == COMMAND_UNMAP && command->mapping && command->mapping->held;
	bool must_hold = command->hold || command->skip || command->doom;

	/* For a call with effects, engine_take_call() has done this. */
	if (command->opaque && !unmaps_held && !call->effects)
		passthrough_prepare();
	if (!object_is_usable(command->queue) || !command->queue->object.context)
		call_forward(call);
	else if (command->flaw && !command->opaque)
		forward_flawed(call);
	else if (unmaps_held || (!command->opaque && (must_hold || held_precedes(command))))
		hold(call);
	else
		forward(call);
	if (command->blocking)
		engine_linger();
}

struct finish {
	const struct queue *queue;
	uint64_t ticket;
};

static bool has_finished(const void *data)
{
	const struct finish *finish = data;

	return !finish->queue->first_held || finish->queue->first_held->ticket > finish->ticket;
}

static void finish_queue(struct call *call, struct queue *queue)
{
	struct finish finish = {queue, queue->last_held ? queue->last_held->ticket : 0};

	engine_flush(queue);
	for (struct command *command = queue->last_held; command; command = command->earlier)
		held_need(command);
	engine_wait(has_finished, &finish);
	call_forward(call);
	engine_linger();
}

static void flush_queue(struct queue *queue)
{
	engine_flush(queue);
	engine_advance(ENGINE_CHANCE);
}

struct events {
	struct event **list;
	size_t count;
};

static bool have_ended(const void *data)
{
	const struct events *events = data;
	cl_int status;

	for (size_t i = 0; i < events->count; i++)
		if (engine_event_status(events->list[i], &status) && status > CL_COMPLETE)
			return false;
	return true;
}

/* False if the list is not one that the runtime would accept. */
static bool keep_events(struct events *events, const struct clWaitForEvents_args *args)
{
	for (cl_uint i = 0; args->wait && i < args->n_wait; i++) {
		struct event *event = object_find_usable(OBJECT_EVENT, args->wait[i]);

		if (!event || (i && event->object.context != events->list[0]->object.context))
			return false;
		object_keep(event);
		*LAYER_PUSH(events->list, events->count) = event;
	}
	return events->count;
}

static cl_int wait_for(const struct events *events)
{
	cl_int result = CL_SUCCESS;

	for (size_t i = 0; i < events->count; i++) {
		struct command *command = events->list[i]->command;

		if (command && command->queue)
			engine_flush(command->queue);
		if (command && command->held && !has_ended(command))
			held_need(command);
	}
	engine_wait(have_ended, events);
	for (size_t i = 0; i < events->count; i++) {
		cl_event handle = events->list[i]->object.handle;
		cl_int status;

		if (!engine_event_status(events->list[i], &status))
			status = RUNTIME(clWaitForEvents(1, &handle));
		else if (status < 0)
			status = WAIT_FAILED;
		if (result == CL_SUCCESS)
			result = status;
	}
	engine_linger();
	return result;
}

static bool take_wait(struct call *call)
{
	struct events events = {0};
	bool valid = keep_events(&events, &call->args.clWaitForEvents);

	if (valid)
		call->status = wait_for(&events);
	else if (unknown.calls)
		passthrough_drain();
	for (size_t i = 0; i < events.count; i++)
		object_let_go(events.list[i]);
	free(events.list);
	return valid;
}

/*
 * The runtime's events call back through the engine's thread too. On the runtime's own, a
 * callback could wait for a lock whose owner the engine has made wait for the runtime.
 */
static bool take_callback(struct call *call, struct event *event)
{
	struct callback *callback = call->callback, **link = &event->callbacks;
	cl_int status;

	if (!callback || callback->awaited < CL_COMPLETE || callback->awaited > CL_SUBMITTED)
		return false;
	callback->by_engine = true;
	object_keep(event);
	if (!engine_event_status(event, &status)) {
		call_forward(call);
		if (call->status != CL_SUCCESS)
			object_let_go(event);
		return true;
	}
	while (*link)
		link = &(*link)->next;
	*link = callback;
	engine_notify(event);
	return true;
}

static bool take_event_info(struct call *call, const struct command *command)
{
	const struct clGetEventInfo_args *args = &call->args.clGetEventInfo;
	const void *answer;
	size_t size;

	switch (args->param) {
	case CL_EVENT_COMMAND_EXECUTION_STATUS:
		if (!has_ended(command))
			engine_advance(ENGINE_POLL);
		answer = &command->status;
		size = sizeof(command->status);
		break;
	case CL_EVENT_COMMAND_TYPE:
		answer = &command->type;
		size = sizeof(command->type);
		break;
	case CL_EVENT_COMMAND_QUEUE:
		answer = &command->queue->object.handle;
		size = sizeof(cl_command_queue);
		break;
	default:
		return false;
	}
	call->status = call_reply(answer, size, args->size, args->value, args->size_ret);
	return true;
}

static cl_int answer_profiling(const struct clGetEventProfilingInfo_args *args,
			       const struct command *command)
{
	const struct profile *profile = command->profile;
	cl_uint i = args->param - CL_PROFILING_COMMAND_QUEUED;

	if (!profile || command->status != CL_COMPLETE)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	if (i >= COUNT_OF(profile->times))
		return CL_INVALID_VALUE;
	if (profile->statuses[i] != CL_SUCCESS)
		return profile->statuses[i];
	return call_reply(&profile->times[i], sizeof(cl_ulong), args->size, args->value,
			  args->size_ret);
}

static bool take_event_call(struct call *call, struct event *event)
{
	if (call->id == CALL_clSetEventCallback)
		return take_callback(call, event);
	if (!event->command || !event->command->held)
		return false;
	if (call->id == CALL_clGetEventInfo)
		return take_event_info(call, event->command);
	if (call->id != CALL_clGetEventProfilingInfo)
		return false;
	call->status = answer_profiling(&call->args.clGetEventProfilingInfo, event->command);
	return true;
}

static bool take_queue_call(struct call *call, struct queue *queue)
{
	switch (call->id) {
	case CALL_clFinish:
		finish_queue(call, queue);
		return true;
	case CALL_clFlush:
		flush_queue(queue);
		return false;
	case CALL_clReleaseCommandQueue:
		flush_queue(queue);
		/* The release may be put off, but not the flush that it implies. */
		if (queue->object.keeps)
			RUNTIME(clFlush(queue->object.handle));
		return false;
	default:
		return false;
	}
}

bool engine_take_call(struct call *call)
{
	struct object *subject = call->subject;

	if (call->effects & EFFECT_ENQUEUES)
		passthrough_prepare();
	else if (call->effects)
		passthrough_drain();
	if (call->id == CALL_clWaitForEvents)
		return take_wait(call);
	if (!object_is_usable(subject))
		return false;
	if (subject->kind == OBJECT_QUEUE)
		return take_queue_call(call, (struct queue *)subject);
	return subject->kind == OBJECT_EVENT && take_event_call(call, (struct event *)subject);
}
