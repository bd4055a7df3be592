#include "config.h"

#include "testbench/layer/inject/hostile/late-commands.h"

#include "testbench/layer/inject/hostile/hostile-device.h"
#include "util/clock.h"

#include <stdlib.h>

/*
 * A build that has a callback goes on after its call has returned, as far as the program can tell.
 */

#define BUILD_NS UINT64_C(50000000)

static struct signal build_ended;

/* Until its callback begins, a program's slot has the side of the call that builds it. */
static struct side *build_of(const struct object *program)
{
	return program && program->kind == OBJECT_PROGRAM ? program->slot[CLIENT_HOSTILE] : NULL;
}

static void end_build(struct object *program)
{
	free(program->slot[CLIENT_HOSTILE]);
	program->slot[CLIENT_HOSTILE] = NULL;
}

static void finish_build(struct object *program)
{
	end_build(program);
	signal_wake_all(&build_ended);
	late_await_callbacks();
}

static void report_early_kernel(struct call *call)
{
	struct violation violation = {
		.rule = RULE_UNFINISHED_BUILD,
		.sides = {side_of_call(call), *build_of(call->subject)},
		.object = call->subject,
	};

	violation_report(&violation, "%s is given a program whose build has not called back yet",
			 call_name(call->id));
}

void late_build_enter(struct call *call)
{
	/* Any other call on the program, such as a poll of its status, finds the build ended. */
	if (build_of(call->subject)) {
		if (call->id == CALL_clCreateKernel || call->id == CALL_clCreateKernelsInProgram)
			report_early_kernel(call);
		finish_build(call->subject);
	}
	if (call->id == CALL_clBuildProgram && call->args.clBuildProgram.notify && call->subject &&
	    call->subject->refs && hostile_does(HOSTILE_LATE) && !engine_settings.block &&
	    !call->thread->callbacks) {
		struct side side = side_of_call(call);

		call->subject->slot[CLIENT_HOSTILE] = layer_copy(&side, sizeof(side));
		call->defers_callback = true;
	}
}

void late_build_leave(const struct call *call)
{
	if (call->defers_callback && call->status != CL_SUCCESS)
		finish_build(call->subject);
}

static void build_delay_callback(struct callback *callback)
{
	uint64_t deadline = clock_now() + BUILD_NS;

	while (build_of(callback->object) && clock_now() < deadline)
		signal_wait(&build_ended, deadline);
	end_build(callback->object);
}

/* Commands and event callbacks. */

/* The engine looks through the ready commands at every step, so they must not pile up. */
#define MOST_READY 64
#define CALLBACK_DELAY_NS UINT64_C(200000)
/* For a callback that wants a lock which the waiting thread holds. */
#define CALLBACK_WAIT_NS UINT64_C(1000000000)

static unsigned callbacks_running;
static struct signal callback_ended;

/* The application's own code may block, which only a wait or the engine's thread can afford. */
static bool can_run_anywhere(const struct command *command)
{
	return command->kind != COMMAND_NATIVE && command->kind != COMMAND_SVM_FREE;
}

static bool suits(const struct command *command, enum engine_occasion occasion)
{
	switch (occasion) {
	case ENGINE_WAIT:
		return command->needed || (hostile_does(HOSTILE_SHUFFLE) && command->flushed &&
					   can_run_anywhere(command));
	case ENGINE_POLL:
		return command->flushed && can_run_anywhere(command);
	case ENGINE_IDLE:
		return command->flushed || command->needed;
	case ENGINE_CHANCE:
		return can_run_anywhere(command);
	default:
		/* Anything else would leave the stalled one waiting. */
		return false;
	}
}

static struct command *draw(struct command *const *ready, size_t count,
			    enum engine_occasion occasion)
{
	size_t suitable = 0, chosen = 0;

	for (size_t i = 0; i < count; i++)
		if (suits(ready[i], occasion) && rng_below(&hostile.order_rng, ++suitable) == 0)
			chosen = i;
	hostile.counts.reordered += chosen > 0;
	return suitable ? ready[chosen] : NULL;
}

static struct command *oldest(struct command *const *ready, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (can_run_anywhere(ready[i]))
			return ready[i];
	return NULL;
}

struct command *late_choose(struct command *const *ready, size_t count,
			    enum engine_occasion occasion)
{
	if (!hostile_does(HOSTILE_LATE))
		return occasion == ENGINE_CHANCE || occasion == ENGINE_POLL ? oldest(ready, count)
									    : NULL;
	if (occasion == ENGINE_CHANCE && count <= MOST_READY)
		return NULL;
	/* Code that polls only once must sometimes be told to wait. */
	if (occasion == ENGINE_POLL && rng_below(&hostile.order_rng, 2))
		return NULL;
	return draw(ready, count, occasion);
}

void late_callback_begin(struct callback *callback)
{
	if (!callback->by_engine)
		return;
	callbacks_running++;
	if (callback->kind == CALLBACK_BUILD)
		build_delay_callback(callback);
	/* With more of them due, those are late enough already. */
	else if (hostile_does(HOSTILE_LATE) && !engine_due_callbacks())
		engine_delay(CALLBACK_DELAY_NS);
}

void late_callback_end(struct callback *callback)
{
	if (!callback->by_engine)
		return;
	callbacks_running--;
	signal_wake_all(&callback_ended);
}

void late_await_callbacks(void)
{
	uint64_t deadline = clock_now() + CALLBACK_WAIT_NS;

	while ((callbacks_running || engine_due_callbacks()) && !layer_thread()->callbacks &&
	       clock_now() < deadline)
		signal_wait(&callback_ended, deadline);
}

static struct command *first_flushed(void)
{
	size_t count;
	struct command *const *ready = engine_ready(&count);

	for (size_t i = 0; i < count; i++)
		if (ready[i]->flushed && can_run_anywhere(ready[i]))
			return ready[i];
	return NULL;
}

void late_drain(void)
{
	struct command *command;

	do {
		while ((command = first_flushed()))
			engine_run(command);
		late_await_callbacks();
	} while (first_flushed());
}
