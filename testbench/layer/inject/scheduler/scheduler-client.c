/* The scheduler as a client of the layer: it turns the subject's calls into scheduling points. */
#include "config.h"

#include "testbench/layer/core/client.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/inject/scheduler/access-points.h"
#include "testbench/layer/inject/scheduler/delay.h"
#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/session.h"
#include "testbench/layer/inject/scheduler/sync-points.h"
#include "testbench/layer/inject/scheduler/turn.h"

#include <stdlib.h>
#include <string.h>

#define UNKNOWN_COMMAND "a command involves an extension that the layer does not know"

bool schedule_runs_this_thread(void)
{
	return __atomic_load_n(&schedule.in_control, __ATOMIC_RELAXED) && task_self();
}

static bool is_delaying(void)
{
	return schedule.sheet && schedule.sheet->plan.strategy == STRATEGY_DELAY;
}

/* The task of a thread that is about to do something that others could notice. */
static struct task *acting_task(void)
{
	if (task_self())
		return task_self();
	turn_lose(layer_thread()->callbacks
			  ? "a callback synchronises on one of the runtime's threads"
			  : "a thread is at work that did not start under the scheduler");
}

/* A thread that finds at one line what it found there last is spinning, and others should go. */
static void glance_at(struct task *self, const void *address, size_t size)
{
	struct glance now = {.address = address, .stack = self->op.stack}, last = self->glance;

	memcpy(&now.value, address, size < sizeof(now.value) ? size : sizeof(now.value));
	self->glance = now;
	if (now.address == last.address && now.value != last.value)
		turn_note_change();
	else if (now.address == last.address && now.stack == last.stack)
		self->frustrated = true;
}

void schedule_access(const char *name, const void *address, size_t size, const void *caller)
{
	if (is_delaying())
		delay_at(stack_of_address(caller));
	if (!schedule_runs_this_thread())
		return;
	if (!size || !turn_skips_access())
		turn_take(task_self(), &(struct op){.name = name,
						    .stack = stack_of_address(caller),
						    .is_sync = true,
						    .objects = {address}});
	if (size)
		glance_at(task_self(), address, size);
}

static bool note_object(const struct call_handle *handle, void *data)
{
	struct op *op = data;

	/* Nearly everything has these in common. */
	if (handle->kind != OBJECT_CONTEXT && handle->kind != OBJECT_DEVICE)
		op->objects[op->objects[0] != NULL] = handle->object;
	return !op->objects[1];
}

static void enter(struct call *call)
{
	session_begin_program(true);
	if (is_delaying())
		delay_at(call_stack(call));
	if (!schedule.in_control)
		return;
	if (call->effects & EFFECT_ENQUEUES)
		turn_lose(UNKNOWN_COMMAND);

	struct op op = {.name = call_name(call->id), .stack = call_stack(call)};

	call_visit_handles(call, note_object, &op);
	turn_take(acting_task(), &op);
}

static bool is_failed_poll(const struct call *call)
{
	const cl_int *status = call_polled_status(call);

	return status && *status > CL_COMPLETE;
}

static void leave(struct call *call)
{
	if (!schedule_runs_this_thread())
		return;
	if (call->callback && call->status == CL_SUCCESS)
		device_adopt_callback(task_self(), call->callback);
	task_self()->frustrated |= is_failed_poll(call);
}

static void command(struct command *command)
{
	if (!schedule_runs_this_thread())
		return;
	if (command->opaque || command->has_foreign_waits)
		turn_lose(UNKNOWN_COMMAND);
	device_adopt_command(task_self(), command);
}

/* The runtime makes all but event callbacks from within a call, and may hold its own locks. */
static void callback_begin(struct callback *callback)
{
	if (schedule_runs_this_thread())
		task_self()->unbroken += callback->kind != CALLBACK_EVENT;
}

static void callback_end(struct callback *callback)
{
	if (schedule_runs_this_thread())
		task_self()->unbroken -= callback->kind != CALLBACK_EVENT;
}

static void before_sync(struct sync *sync)
{
	if (sync->op == SYNC_CREATE)
		session_begin_program(false);
	if (sync->op == SYNC_START && schedule.in_control)
		sync_start_thread(sync);
	if (sync->caller && is_delaying())
		delay_at(stack_of_address(sync->caller));
}

static void during_sync(struct sync *sync)
{
	if (schedule.in_control)
		sync_during(acting_task(), sync);
}

static void after_sync(struct sync *sync)
{
	if (schedule.in_control)
		sync_after(acting_task(), sync);
	else if (is_delaying() && (sync->op == SYNC_UNLOCK || sync->op == SYNC_POST))
		delay_at(stack_of_address(sync->caller));
}

static bool start(void)
{
	static const struct shim_listener listener = {
		.before = before_sync, .during = during_sync, .after = after_sync};

	if (!worker_api.clients.scheduler)
		return false;
	worker_api.scheduler = &scheduler_api;
	shim_listen(CLIENT_SCHEDULER, &listener);
	return true;
}

static struct client scheduler = {
	.id = CLIENT_SCHEDULER,
	.name = "scheduler",
	.wants_engine = true,
	.wants_sites = true,
	.start = start,
	.arm = session_arm,
	.disarm = session_disarm,
	.forked = session_forked,
	.enter = enter,
	.leave = leave,
	.command = command,
	.command_freed = device_command_freed,
	.callback_begin = callback_begin,
	.callback_end = callback_end,
	.callback_freed = device_callback_freed,
};
LAYER_CLIENT(scheduler);
