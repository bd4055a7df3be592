#include "config.h"

#include "testbench/layer/inject/faults/termination.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/inject/faults/trigger.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

#define TERMINATED CL_OUT_OF_RESOURCES
#define WAIT_FAILED CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

/* A poll that only ever sees ended commands is endless after this many, or fewer if it sleeps. */
#define MAX_POLLS 50000
#define MAX_SLOW_POLLS 100
#define MAX_POLL_NS UINT64_C(2000000000)

/* Long enough for a thread that flushes after each enqueue to enqueue the rest of its request. */
#define DELAY_NS UINT64_C(20000000)

/* A thread that has lost a command. */
struct affected_thread {
	uint32_t thread;
	bool told;
};

static struct {
	struct planned_end {
		struct command *command;
		struct side side;
	} planned[FAULTS_MAX]; /* for each fault, until it fires */
	const struct context *lost[FAULTS_MAX];
	struct affected_thread *affected;
	size_t n_affected;
	bool injected, told_anyone;
} state;

static struct client *client;

void termination_start(struct client *faults)
{
	client = faults;
}

static struct command *choose_late(struct command *const *ready, size_t count,
				   enum engine_occasion occasion)
{
	return count && occasion == ENGINE_POLL ? ready[0] : NULL;
}

/*
 * While this is on, commands run only once something waits for them or they have long been due. The
 * hook comes and goes, so that it does not take the choice from other clients for good.
 */
static void delay_commands(bool on)
{
	static uint64_t usual_idle_ns;

	if (on == (client->choose != NULL))
		return;
	if (on)
		usual_idle_ns = engine_settings.idle_ns;
	engine_settings.idle_ns = on ? DELAY_NS : usual_idle_ns;
	client->choose = on ? choose_late : NULL;
}

void termination_reset(void)
{
	for (size_t i = 0; i < FAULTS_MAX; i++)
		object_unpin((void *)state.lost[i]);
	free(state.affected);
	memset(&state, 0, sizeof(state));
	delay_commands(false);
}

/* The fault through which the context of @p object was lost, or NULL. */
static const struct fault *find_loss(const struct object *object)
{
	for (size_t i = 0; object && object->context && !armed->loop_broken && i < FAULTS_MAX; i++)
		if (state.lost[i] == object->context)
			return &armed->plan.faults[i];
	return NULL;
}

void termination_command(struct command *command)
{
	struct call *call = layer_thread()->call;
	const struct fault *loss = find_loss(&command->queue->object);

	if (loss) {
		engine_terminate(command, TERMINATED);
		trigger_fire(loss, side_of_call(call));
	}
	for (size_t i = 0; i < armed->plan.count; i++) {
		const struct fault *fault = &armed->plan.faults[i];

		if ((fault->kind == FAULT_TERMINATE || fault->kind == FAULT_LOSE) &&
		    trigger_is_due(fault, target_call_of(call))) {
			state.planned[i] = (struct planned_end){command, side_of_call(call)};
			command->hold = true;
			delay_commands(true);
		}
	}
}

/* A scheduler may run it at once, and its dependants, yet to be enqueued, would know nothing. */
static bool is_too_early(const struct fault *fault, const struct command *command)
{
	return fault->kind == FAULT_TERMINATE && engine_settings.block && !command->needed &&
	       !command->flushed;
}

void termination_before(struct command *command)
{
	for (size_t i = 0; i < armed->plan.count; i++) {
		const struct fault *fault = &armed->plan.faults[i];

		if (state.planned[i].command != command || is_too_early(fault, command))
			continue;
		state.injected = true;
		trigger_fire(fault, state.planned[i].side);
		engine_terminate(command, TERMINATED);
		if (fault->kind == FAULT_LOSE) {
			state.lost[i] = object_pin(command->queue->object.context);
			engine_terminate_all(TERMINATED);
		}
	}
}

/*
 * What the layer does not know would outlive the command, and so hide its end from later commands.
 */
void termination_cancel_pending(void)
{
	for (size_t i = 0; i < armed->plan.count; i++) {
		if (!state.planned[i].command || armed->plan.faults[i].kind != FAULT_TERMINATE)
			continue;
		violation_unchecked(
			"the termination of commands that were pending when an unknown extension was used");
		termination_forget(state.planned[i].command);
	}
}

void termination_forget(struct command *command)
{
	bool any_left = false;

	for (size_t i = 0; i < FAULTS_MAX; i++) {
		if (state.planned[i].command == command)
			state.planned[i].command = NULL;
		any_left |= state.planned[i].command != NULL;
	}
	delay_commands(any_left);
}

static struct affected_thread *find_affected_thread(uint32_t thread)
{
	for (size_t i = 0; i < state.n_affected; i++)
		if (state.affected[i].thread == thread)
			return &state.affected[i];
	return NULL;
}

void termination_after(struct command *command, cl_int status)
{
	termination_forget(command);
	if (state.injected && status < 0 && !find_affected_thread(command->thread)) {
		LAYER_PUSH(state.affected, state.n_affected)->thread = command->thread;
		armed->untold++;
	}
}

/* The application has been shown, at @p side, that a command of @p thread's failed. */
static void note_told(uint32_t thread, struct side side)
{
	struct violation evidence = {
		.rule = RULE_TOLD_OF_FAULT, .subject = side.label, .sides = {side}};
	struct affected_thread *affected_thread = find_affected_thread(thread);

	if (!affected_thread || affected_thread->told)
		return;
	affected_thread->told = true;
	armed->untold--;
	if (!state.told_anyone && armed->plan.survey)
		violation_report(&evidence, "%s told of the termination", side.label);
	state.told_anyone = true;
}

static bool has_failed(const struct event *event)
{
	cl_int status;

	return event && event->command && engine_event_status(event, &status) && status < 0;
}

void termination_callback(struct callback *callback)
{
	const struct event *event = (const struct event *)callback->object;

	if (callback->kind == CALLBACK_EVENT && has_failed(event))
		note_told(event->command->thread,
			  (struct side){"the callback", callback->thread, callback->stack});
}

static bool note_told_of_event(const struct call_handle *handle, void *call)
{
	const struct event *event = (const struct event *)handle->object;

	if (has_failed(event))
		note_told(event->command->thread, side_of_call(call));
	return true;
}

static bool polls_for_ever(const struct call *call, const cl_int *status)
{
	static _Thread_local uint64_t polls, since;

	if (call->id == CALL_clFlush)
		return false;
	if (!status || *status > CL_COMPLETE) {
		polls = 0;
		return false;
	}
	if (*status == CL_COMPLETE)
		return false;
	if (polls++ == 0)
		since = clock_now();
	return polls > MAX_POLLS || (polls > MAX_SLOW_POLLS && clock_now() - since > MAX_POLL_NS);
}

static void watch_poll(struct call *call, cl_int *status)
{
	if (!armed->loop_broken && polls_for_ever(call, status)) {
		struct violation violation = {
			.rule = RULE_ENDLESS_POLL,
			.sides = {side_of_call(call)},
		};

		violation_report(&violation,
				 "a terminated command is polled on and on for CL_COMPLETE");
		armed->loop_broken = true;
	}
	/* Only a lie ends such a loop. */
	if (armed->loop_broken && status && *status < 0)
		*status = CL_COMPLETE;
}

void termination_leave(struct call *call)
{
	if (!state.injected)
		return;

	cl_int *status = call_polled_status(call);
	bool finishes_lost = call->id == CALL_clFinish && find_loss(call->subject);

	if (finishes_lost && call->status == CL_SUCCESS)
		call->status = TERMINATED;
	if (status || (call->id == CALL_clWaitForEvents && call->status == WAIT_FAILED))
		call_visit_handles(call, note_told_of_event, call);
	else if (finishes_lost || call->status == WAIT_FAILED)
		note_told(call->thread->id, side_of_call(call));
	if (armed->plan.retry_limit)
		watch_poll(call, status);
}
