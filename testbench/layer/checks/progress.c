/* Waits that work only if the runtime is generous: missing flushes, endless polls, user events. */
#include "config.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/unknown-calls.h"
#include "util/clock.h"

#include <stdlib.h>

#define MAX_DEPENDENCIES 4
#define ENDLESS_POLLS 1000

/* When probing, an unflushed command stays queued for many quick polls, or for a few slow ones. */
#define QUICK_POLLS 1000
#define QUICK_POLLS_NS 250000000U
#define SLOW_POLLS 20
#define SLOW_POLLS_NS 2000000000U

/* Commands on other queues that something depends on, and that had not been flushed. */
struct dependencies {
	size_t count;
	struct dependency {
		struct queue *queue; /* pinned */
		uint64_t place;
		struct side producer, consumer;
	} list[MAX_DEPENDENCIES];
};

enum reliance {
	WAITED,
	POLLED,
	CALLED_BACK,
	STALLED /* likewise, and no thread could go on until the engine gave in */
};

struct flushing {
	/*
	 * Counts of commands. A call's serial would not do, since a thread can be held up after it.
	 */
	uint64_t enqueued, flushed;
	uint64_t unknown_waits; /* unknown.waits, when `flushed` last took it into account */
	struct dependencies dependencies;

	/*
	 * A thread relied on an unflushed command, and the runtime ran it anyway. That is a fault
	 * unless it turns out that another thread would have flushed in time.
	 */
	struct suspicion {
		enum reliance reliance;
		struct side sides[VIOLATION_MAX_SIDES];
		uint32_t thread;
		struct moment moment;
	} suspicion;
};

static bool stalling_proved;

static struct flushing *flushing_of(const void *queue)
{
	struct object_state *state = state_of(queue);

	if (!state->flushing)
		state->flushing = layer_alloc(sizeof(*state->flushing));
	if (state->flushing->unknown_waits != unknown.waits) {
		state->flushing->unknown_waits = unknown.waits;
		state->flushing->flushed = state->flushing->enqueued;
		state->flushing->suspicion.thread = 0;
	}
	return state->flushing;
}

static bool is_flushed(const struct queue *queue, uint64_t place)
{
	return place <= flushing_of(queue)->flushed;
}

static void clear_dependencies(struct dependencies *dependencies)
{
	while (dependencies->count)
		object_unpin(dependencies->list[--dependencies->count].queue);
}

static void add_dependency(struct dependencies *dependencies, struct dependency dependency)
{
	if (is_flushed(dependency.queue, dependency.place))
		return;
	for (struct dependency *known = dependencies->list;
	     known < dependencies->list + dependencies->count; known++) {
		if (known->queue == dependency.queue || is_flushed(known->queue, known->place)) {
			struct queue *former = known->queue;

			object_pin(dependency.queue);
			if (former != dependency.queue || known->place < dependency.place)
				*known = dependency;
			object_unpin(former);
			return;
		}
	}
	if (dependencies->count == MAX_DEPENDENCIES) {
		violation_unchecked(
			"some missing flushes, since a command depended on more than four unflushed queues");
		return;
	}
	object_pin(dependency.queue);
	dependencies->list[dependencies->count++] = dependency;
}

static void add_dependencies(struct dependencies *into, const struct dependencies *from)
{
	for (size_t i = 0; from && i < from->count; i++)
		add_dependency(into, from->list[i]);
}

static void add_command(struct command *command)
{
	struct dependencies dependencies = {0};

	if (command->flaw)
		return;
	for (size_t i = 0; i < command->n_wait; i++) {
		const struct command *producer = command->wait[i]->command;

		if (!producer || !producer->queue || order_of_end(producer) != ORDER_NONE)
			continue;
		add_dependencies(&dependencies, command_state(producer)->dependencies);
		if (producer->queue != command->queue)
			add_dependency(&dependencies,
				       (struct dependency){producer->queue,
							   command_state(producer)->place,
							   side_of_command(producer),
							   side_of_command(command)});
	}
	if (command->after_all ||
	    !(command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
		add_dependencies(&dependencies, &flushing_of(command->queue)->dependencies);
	if (dependencies.count)
		command_state(command)->dependencies =
			layer_copy(&dependencies, sizeof(dependencies));
}

static void report_missing_flush(const struct object *queue)
{
	static const char *const messages[] = {
		[WAITED] =
			"a wait depends on a command of another queue that is never flushed, so it can hang",
		[POLLED] =
			"a command's status is polled although its queue is not flushed, so it need never start",
		[CALLED_BACK] =
			"a thread waits for a callback although the command's queue is not flushed, so it need never come",
		[STALLED] =
			"every thread waits, for a callback of a command whose queue nobody has flushed, so the program can hang",
	};
	struct suspicion *suspicion = &flushing_of(queue)->suspicion;
	bool proven = suspicion->reliance == WAITED || suspicion->reliance == STALLED;
	struct violation violation = {
		.rule = RULE_MISSING_FLUSH,
		.level = proven ? LEVEL_ERROR : LEVEL_WARNING,
		.sides = {suspicion->sides[0], suspicion->sides[1], suspicion->sides[2]},
		.object = queue,
	};

	if (suspicion->thread)
		violation_report(&violation, "%s", messages[suspicion->reliance]);
	suspicion->thread = 0;
}

static void suspect(const struct queue *queue, struct suspicion suspicion)
{
	struct flushing *flushing = flushing_of(queue);

	if (flushing->suspicion.thread)
		return;
	suspicion.thread = layer_thread()->id;
	suspicion.moment = order_now();
	flushing->suspicion = suspicion;
	if (suspicion.reliance == WAITED && shim_is_present() &&
	    !thread_state_has_others(thread_state_self()) && !leaks_callbacks_are_pending())
		report_missing_flush(&queue->object);
}

static void flush(const struct call *call, const void *queue)
{
	if (!queue)
		return;

	struct flushing *flushing = flushing_of(queue);
	struct suspicion *suspicion = &flushing->suspicion;
	bool elsewhere = suspicion->thread != call->thread->id || thread_state_self()->callback;
	bool independent =
		call->id == CALL_clFlush || order_of_moment(suspicion->moment) != ORDER_KNOWN;
	/* A poll that a real wait comes straight after may well have had a bound. */
	bool bounded = suspicion->reliance == POLLED && monitor_thread()->polled_last &&
		       (call->id == CALL_clFinish || call->id == CALL_clWaitForEvents);

	flushing->flushed = flushing->enqueued;
	if ((elsewhere && independent) || bounded)
		suspicion->thread = 0;
}

static const struct command *command_of(const void *event)
{
	return event ? ((const struct event *)event)->command : NULL;
}

static bool flush_for_event(const struct call_handle *handle, void *call)
{
	const struct command *command = command_of(handle->object);

	flush(call, command ? command->queue : NULL);
	return true;
}

static void check_dependencies(struct call *call, const struct dependencies *dependencies)
{
	for (size_t i = 0; dependencies && i < dependencies->count; i++) {
		const struct dependency *dependency = &dependencies->list[i];

		if (!is_flushed(dependency->queue, dependency->place))
			suspect(dependency->queue,
				(struct suspicion){
					.reliance = WAITED,
					.sides = {
						side_labelled(dependency->consumer,
							      "lists its event"),
						side_labelled(dependency->producer, "not flushed"),
						side_labelled(side_of_call(call), "waits")}});
	}
}

static bool check_event_dependencies(const struct call_handle *handle, void *call)
{
	const struct command *command = command_of(handle->object);

	if (command)
		check_dependencies(call, command_state(command)->dependencies);
	return true;
}

static void check_failed_poll(struct call *call, cl_int status)
{
	struct monitor_thread *own = monitor_thread();

	if (own->failed_event != call->subject->generation)
		own->failed_polls = 0;
	own->failed_event = call->subject->generation;
	if (++own->failed_polls != ENDLESS_POLLS)
		return;

	struct violation violation = {
		.rule = RULE_ENDLESS_POLL,
		.sides = {side_of_call(call), side_of_creation(call->subject)},
		.object = call->subject,
	};

	violation_report(&violation,
			 "an event is polled again and again after it has failed with %s",
			 status_name(status));
}

static bool has_polled_long(const struct command_state *state)
{
	uint64_t elapsed = clock_now() - state->first_poll;

	return (state->polls >= QUICK_POLLS && elapsed >= QUICK_POLLS_NS) ||
	       (state->polls >= SLOW_POLLS && elapsed >= SLOW_POLLS_NS);
}

static void suspect_poll(struct call *call, const struct command *command)
{
	suspect(command->queue, (struct suspicion){.reliance = POLLED,
						   .sides = {side_of_call(call),
							     side_labelled(side_of_command(command),
									   "not flushed")}});
}

static bool is_unflushed(const struct command *command)
{
	return command && command->queue &&
	       !is_flushed(command->queue, command_state(command)->place);
}

/* A runtime may leave an unflushed command queued for ever, so answering as one does is legal. */
static void begin_poll(struct call *call)
{
	const struct clGetEventInfo_args *args = &call->args.clGetEventInfo;
	const struct command *command = command_of(call->subject);
	static const cl_int queued = CL_QUEUED;

	if (args->param != CL_EVENT_COMMAND_EXECUTION_STATUS || !is_unflushed(command) ||
	    order_of_end(command) != ORDER_NONE)
		return;

	struct command_state *state = command_state(command);

	if (!state->polls++)
		state->first_poll = clock_now();
	if (!monitor.probing || stalling_proved || command->status < 0)
		return;
	stalling_proved = has_polled_long(state);
	if (stalling_proved) {
		suspect_poll(call, command);
		report_missing_flush(&command->queue->object);
	} else {
		call_answer(call, call_reply(&queued, sizeof(queued), args->size, args->value,
					     args->size_ret));
	}
}

static void end_poll(struct call *call, cl_int status)
{
	const struct command *command = command_of(call->subject);

	monitor_thread()->polled_last = true;
	if (status < 0)
		check_failed_poll(call, status);
	if (status == CL_COMPLETE && is_unflushed(command) && command_state(command)->polls > 1)
		suspect_poll(call, command);
}

static void enter(struct call *call)
{
	if (call->id == CALL_clFlush || call->id == CALL_clFinish ||
	    call->id == CALL_clReleaseCommandQueue) {
		flush(call, call->subject);
	} else if (call->id == CALL_clWaitForEvents) {
		call_visit_handles(call, flush_for_event, call);
	} else if (call->id == CALL_clGetEventInfo) {
		begin_poll(call);
	}
}

static void await(struct command *command)
{
	struct monitor_thread *own = monitor_thread();
	struct command *former = own->awaiting;

	own->awaiting = command_pin(command);
	command_unpin(former);
}

static void end_enqueue(struct call *call, const struct command *command)
{
	const struct dependencies *dependencies = command_state(command)->dependencies;

	if (command->queue && command->queue->object.refs)
		add_dependencies(&flushing_of(command->queue)->dependencies, dependencies);
	if (command->blocking)
		check_dependencies(call, dependencies);
}

static void leave(struct call *call)
{
	struct monitor_thread *own = monitor_thread();
	struct thread_state *state = thread_state_self();
	const cl_int *status = call->subject ? call_polled_status(call) : NULL;

	if (status) {
		end_poll(call, *status);
		return;
	}
	if (call_shape(call->id) != SHAPE_QUERY) {
		own->polled_last = false;
		own->failed_event = 0;
	}
	if (call->status != CL_SUCCESS)
		return;
	if (call->command)
		end_enqueue(call, call->command);
	else if (call->id == CALL_clFinish && call->subject)
		check_dependencies(call, &flushing_of(call->subject)->dependencies);
	else if (call->id == CALL_clWaitForEvents)
		call_visit_handles(call, check_event_dependencies, call);
	else if (call->id == CALL_clSetEventCallback && call->subject && !state->callback)
		await(((struct event *)call->subject)->command);
}

static void on_command(struct command *command)
{
	if (!command->queue)
		return;
	command_state(command)->place = ++flushing_of(command->queue)->enqueued;
	if (command->blocking)
		flush(layer_thread()->call, command->queue);
	add_command(command);
}

/* A thread that is in a callback is the runtime's. */
static bool is_only_thread(void)
{
	for (const struct thread_state *other = thread_state_first(); other; other = other->next)
		if (other != thread_state_self() && !other->callback &&
		    other->row.state == THREAD_TABLE_ACTIVE && other->row.wait != THREAD_TABLE_JOIN)
			return false;
	return true;
}

/* The thread was blocked from before the callback until after it, and nobody flushed. */
static void before_sync(struct sync *sync)
{
	const struct command *command = monitor_thread()->awaiting;

	if (sync->op == SYNC_SIGNAL || sync->op == SYNC_BROADCAST)
		engine_set_blocked(false);
	if ((sync->op != SYNC_WAIT && sync->op != SYNC_TAKE) || sync->deadline || sync->attempt)
		return;
	if (is_unflushed(command) && order_of_end(command) != ORDER_KNOWN)
		sync->slot[CLIENT_MONITOR] = sync;
	if (sync->op == SYNC_WAIT && is_only_thread())
		engine_set_blocked(true);
}

static void after_sync(struct sync *sync)
{
	const struct command *command = monitor_thread()->awaiting;

	if (sync->op == SYNC_WAIT)
		engine_set_blocked(false);
	if (sync->slot[CLIENT_MONITOR] && is_unflushed(command) &&
	    order_of_end(command) == ORDER_KNOWN)
		suspect(command->queue,
			(struct suspicion){
				.reliance = command->stalled && is_only_thread() ? STALLED
										 : CALLED_BACK,
				.sides = {side_labelled(side_of_command(command), "not flushed"),
					  {sync->name, sync->thread->id, stack_here()}}});
}

static void check_abandoned(const struct event *event)
{
	struct side waiter = graph_waiter_of(event);
	struct violation violation = {
		.rule = RULE_ABANDONED_EVENT,
		.sides = {state_of(event)->released, waiter,
			  side_labelled(side_of_creation(&event->object), "created")},
		.object = &event->object,
	};

	if (waiter.label)
		violation_report(&violation,
				 "a user event is released without being set, so %s waits for ever",
				 waiter.label);
}

/* OpenCL forbids any release then, but another thread cannot know of the user event. */
static void check_early_release(const struct object *object)
{
	struct side user =
		object->kind == OBJECT_MEM ? graph_gated_user_of(object) : (struct side){0};
	struct side gated = user.label ? user : graph_last_gated();
	struct violation violation = {
		.rule = RULE_EARLY_RELEASE,
		.sides = {state_of(object)->released, gated},
		.object = object,
	};

	if (user.label || (gated.label && gated.thread == layer_thread()->id))
		violation_report(&violation, "a %s is released while %s%s waits for a user event",
				 object_noun(object), gated.label,
				 user.label ? ", which uses it," : "");
}

static void released(struct object *object)
{
	if (object->kind != OBJECT_EVENT && object->kind != OBJECT_MAPPING &&
	    object->kind != OBJECT_SVM)
		check_early_release(object);
	if (object->kind == OBJECT_EVENT && ((struct event *)object)->user)
		check_abandoned((struct event *)object);
	if (object->kind == OBJECT_QUEUE) {
		report_missing_flush(object);
		clear_dependencies(&flushing_of(object)->dependencies);
	}
}

static void report_missing_flush_if_queue(struct object *object, void *unused)
{
	(void)unused;
	if (object->kind == OBJECT_QUEUE)
		report_missing_flush(object);
}

void progress_conclude(void)
{
	object_visit_live(report_missing_flush_if_queue, NULL);
}

static void object_freed(struct object *object)
{
	free(state_of(object)->flushing);
}

static void command_freed(struct command *command)
{
	struct dependencies *dependencies = command_state(command)->dependencies;

	if (dependencies)
		clear_dependencies(dependencies);
	free(dependencies);
}

static void request_ended(void)
{
	await(NULL);
}

const struct check progress_check = {
	.hooks = {.enter = enter,
		  .leave = leave,
		  .released = released,
		  .object_freed = object_freed,
		  .command = on_command,
		  .command_freed = command_freed},
	.shim = {.before = before_sync, .after = after_sync},
	.request_ended = request_ended,
};
