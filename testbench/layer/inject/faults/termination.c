/*
 * Terminated commands and a lost device, and whether the application was ever told. A victim is
 * held back until something waits for it, so that its dependants are there to end with it.
 */
#include "config.h"

#include "testbench/layer/inject/faults/fault-parts.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

#define TERMINATED CL_OUT_OF_RESOURCES
#define WAIT_FAILED CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

/* A poll that only ever sees ended commands is endless after this many, or fewer if it sleeps. */
#define MAX_POLLS 50000
#define MAX_SLOW_POLLS 100
#define MAX_POLL_NS UINT64_C(2000000000)

/* A thread that has lost a command. */
struct loser {
	uint32_t thread;
	bool told;
};

static struct {
	struct victim {
		struct command *command;
		struct side side;
	} victims[FAULTS_MAX]; /* for each fault, until it strikes */
	const struct context *lost[FAULTS_MAX];
	struct loser *losers;
	size_t n_losers;
	bool struck, told_anyone;
} state;

void termination_reset(void)
{
	for (size_t i = 0; i < FAULTS_MAX; i++)
		object_unpin((void *)state.lost[i]);
	free(state.losers);
	memset(&state, 0, sizeof(state));
	faults_delay_commands(false);
}

/* The fault through which the context of @p object was lost, or NULL. */
static const struct fault *find_loss(const struct object *object)
{
	for (size_t i = 0; object && object->context && !sheet->relented && i < FAULTS_MAX; i++)
		if (state.lost[i] == object->context)
			return &sheet->plan.faults[i];
	return NULL;
}

void termination_command(struct command *command)
{
	struct call *call = layer_thread()->call;
	const struct fault *loss = find_loss(&command->queue->object);

	if (loss) {
		engine_terminate(command, TERMINATED);
		aim_fire(loss, side_of_call(call));
	}
	for (size_t i = 0; i < sheet->plan.count; i++) {
		const struct fault *fault = &sheet->plan.faults[i];

		if ((fault->kind == FAULT_TERMINATE || fault->kind == FAULT_LOSE) &&
		    aim_is_due(fault, call)) {
			state.victims[i] = (struct victim){command, side_of_call(call)};
			command->hold = true;
			faults_delay_commands(true);
		}
	}
}

/* A scheduler may run it at once, and its dependants, yet to be enqueued, would know nothing. */
static bool is_too_early(const struct fault *fault, const struct command *victim)
{
	return fault->kind == FAULT_TERMINATE && engine_settings.block && !victim->needed &&
	       !victim->flushed;
}

void termination_before(struct command *command)
{
	for (size_t i = 0; i < sheet->plan.count; i++) {
		const struct fault *fault = &sheet->plan.faults[i];

		if (state.victims[i].command != command || is_too_early(fault, command))
			continue;
		state.struck = true;
		aim_fire(fault, state.victims[i].side);
		engine_terminate(command, TERMINATED);
		if (fault->kind == FAULT_LOSE) {
			state.lost[i] = object_pin(command->queue->object.context);
			engine_terminate_all(TERMINATED);
		}
	}
}

/* What the layer does not know would outlive the victim, and so hide its end from later commands.
 */
void termination_spare(void)
{
	for (size_t i = 0; i < sheet->plan.count; i++) {
		if (!state.victims[i].command || sheet->plan.faults[i].kind != FAULT_TERMINATE)
			continue;
		violation_unchecked(
			"the termination of commands that were pending when an unknown extension was used");
		termination_forget(state.victims[i].command);
	}
}

void termination_forget(struct command *command)
{
	bool any_left = false;

	for (size_t i = 0; i < FAULTS_MAX; i++) {
		if (state.victims[i].command == command)
			state.victims[i].command = NULL;
		any_left |= state.victims[i].command != NULL;
	}
	faults_delay_commands(any_left);
}

static struct loser *find_loser(uint32_t thread)
{
	for (size_t i = 0; i < state.n_losers; i++)
		if (state.losers[i].thread == thread)
			return &state.losers[i];
	return NULL;
}

void termination_after(struct command *command, cl_int status)
{
	termination_forget(command);
	if (state.struck && status < 0 && !find_loser(command->thread)) {
		LAYER_PUSH(state.losers, state.n_losers)->thread = command->thread;
		sheet->untold++;
	}
}

/* The application has been shown, at @p side, that a command of @p thread's failed. */
static void tell(uint32_t thread, struct side side)
{
	struct violation evidence = {
		.rule = RULE_TOLD_OF_FAULT, .subject = side.label, .sides = {side}};
	struct loser *loser = find_loser(thread);

	if (!loser || loser->told)
		return;
	loser->told = true;
	sheet->untold--;
	if (!state.told_anyone && sheet->plan.survey)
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
		tell(event->command->thread,
		     (struct side){"the callback", callback->thread, callback->stack});
}

static bool tell_of_event(const struct call_handle *handle, void *call)
{
	const struct event *event = (const struct event *)handle->object;

	if (has_failed(event))
		tell(event->command->thread, side_of_call(call));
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
	if (!sheet->relented && polls_for_ever(call, status)) {
		struct violation violation = {
			.rule = RULE_ENDLESS_POLL,
			.hint = "a negative status is final too: poll only while it is above CL_COMPLETE",
			.sides = {side_of_call(call)},
		};

		violation_report(&violation,
				 "a terminated command is polled on and on for CL_COMPLETE");
		sheet->relented = true;
	}
	/* Only a lie ends such a loop. */
	if (sheet->relented && status && *status < 0)
		*status = CL_COMPLETE;
}

void termination_leave(struct call *call)
{
	if (!state.struck)
		return;

	cl_int *status = call_polled_status(call);
	bool finishes_lost = call->id == CALL_clFinish && find_loss(call->subject);

	if (finishes_lost && call->status == CL_SUCCESS)
		call->status = TERMINATED;
	if (status || (call->id == CALL_clWaitForEvents && call->status == WAIT_FAILED))
		call_visit_handles(call, tell_of_event, call);
	else if (finishes_lost || call->status == WAIT_FAILED)
		tell(call->thread->id, side_of_call(call));
	if (sheet->plan.patience)
		watch_poll(call, status);
}
