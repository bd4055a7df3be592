#include "config.h"

#include "testbench/layer/inject/scheduler/device-tasks.h"

#include "testbench/layer/inject/scheduler/turn.h"

#include <stdlib.h>

/* After this long, a launch that shares memory with the host is left to run beside the tasks. */
#define RESIDENT_NS UINT64_C(2000000)

/* A spare thread for tasks that run the target's code, which may block. */
struct runner {
	struct task *task;
	struct signal assigned;
	struct runner *next_idle;
};

static struct runner *idle_runners;

/* The end of any command may now release something, and so call the target. */
static bool has_destructors;

/* The launches that were left to run. They are pinned. */
static struct command **resident;
static size_t n_resident;

static void explain_wait(const void *data, struct stuck *stuck)
{
	(void)data;
	stuck->wait = WAIT_DEVICE;
}

static void block(bool (*over)(const void *data), const void *data)
{
	struct task *self = task_self();
	struct call *call = layer_thread()->call;

	turn_take(self, &(struct op){.name = call_name(call->id),
				     .stack = call_stack(call),
				     .is_return = true,
				     .awaits_device = true,
				     .objects = {call->subject},
				     .ready = over,
				     .data = data,
				     .explain = explain_wait});
}

void device_begin(void)
{
	has_destructors = false;
	engine_settings.block = block;
}

void device_end(void)
{
	engine_settings.block = NULL;
	while (n_resident)
		command_unpin(resident[--n_resident]);
}

void device_object_created(struct object *object)
{
	if (schedule.in_control && object->kind == OBJECT_SVM &&
	    ((struct mem *)object)->flags & CL_MEM_SVM_ATOMICS)
		engine_settings.launch_ns = RESIDENT_NS;
}

bool device_has_resident_launch(void)
{
	for (size_t i = 0; i < n_resident; i++)
		if (resident[i]->status == CL_RUNNING)
			return true;
	return false;
}

static void start(struct command *command)
{
	engine_start(command_pin(command));
	if (command->status == CL_RUNNING)
		*LAYER_PUSH(resident, n_resident) = command;
	else
		command_unpin(command);
}

void device_adopt_command(struct task *self, struct command *command)
{
	struct task *task = task_new_child(TASK_COMMAND, self);

	command->hold = true;
	command->slot[CLIENT_SCHEDULER] = task;
	task->command = command;
	task->owner = self->id;
	task->last_turn = schedule.turns;
	task->op = (struct op){.name = call_name(command->id),
			       .stack = command->stack,
			       .objects = {command->queue}};
	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].mem &&
		    (!task->op.objects[1] || command->accesses[i].writes))
			task->op.objects[1] = command->accesses[i].mem;
	if (command->kind == COMMAND_NATIVE)
		turn_abandon("a native kernel runs on one of the runtime's threads");
}

void device_adopt_callback(struct task *self, struct callback *callback)
{
	if (callback->kind != CALLBACK_EVENT) {
		has_destructors |= callback->kind != CALLBACK_BUILD &&
				   callback->kind != CALLBACK_CONTEXT_ERROR;
		return;
	}

	struct task *task = task_new_child(TASK_CALLBACK, self);

	callback->slot[CLIENT_SCHEDULER] = task;
	task->callback = callback;
	task->last_turn = schedule.turns;
	task->op =
		(struct op){.name = "the callback", .is_beginning = true, .stack = callback->stack};
	if (!device_is_due(callback))
		return;
	turn_take(self, &(struct op){.name = call_name(CALL_clSetEventCallback),
				     .stack = callback->stack,
				     .is_return = true,
				     .callback = callback});
	self->op.callback = NULL;
	if (self->wake_reason == WAKE_REASON_INLINE)
		engine_deliver(callback);
}

bool device_is_due(const struct callback *callback)
{
	const struct callback *due = callback ? engine_due_callbacks() : NULL;

	while (due && due != callback)
		due = due->next;
	return due;
}

void device_command_freed(struct command *command)
{
	free(command->slot[CLIENT_SCHEDULER]);
}

void device_callback_freed(struct callback *callback)
{
	free(callback->slot[CLIENT_SCHEDULER]);
}

static struct task *task_in(void *const *slots)
{
	if (!slots[CLIENT_SCHEDULER])
		turn_abandon("a command or callback dates from before the schedule");
	return slots[CLIENT_SCHEDULER];
}

void device_visit_ready(void (*visit)(struct task *task))
{
	size_t count;
	struct command *const *ready = engine_ready(&count);

	for (size_t i = 0; i < count; i++)
		visit(task_in(ready[i]->slot));
	for (struct callback *due = engine_due_callbacks(); due; due = due->next)
		visit(task_in(due->slot));
}

bool device_has_work(void)
{
	size_t count;

	engine_ready(&count);
	return count || engine_due_callbacks();
}

bool device_is_plain_command(const struct task *task)
{
	return task->kind == TASK_COMMAND && !task->thread && !has_destructors;
}

void device_run_here(struct task *task)
{
	start(task->command);
	turn_note_progress();
}

static void run(struct task *task)
{
	task_bind(task);
	turn_await(task);
	if (task->command) {
		struct command *command = command_pin(task->command);

		command->slot[CLIENT_SCHEDULER] = NULL;
		start(command);
		task->ended = true;
		command_unpin(command);
	} else {
		task->callback->slot[CLIENT_SCHEDULER] = NULL;
		engine_deliver(task->callback);
	}
	layer_thread()->slot[CLIENT_SCHEDULER] = NULL;
}

static void *serve(void *data)
{
	struct runner *runner = data;

	layer_thread()->inside = false;
	layer_enter();
	for (;;) {
		struct task *task = runner->task;

		run(task);
		runner->task = NULL;
		runner->next_idle = idle_runners;
		idle_runners = runner;
		turn_end(task);
		while (!runner->task)
			signal_wait(&runner->assigned, FOREVER);
	}
	return NULL;
}

void device_start_thread(void *(*routine)(void *), void *argument)
{
	if (layer_start_thread(routine, argument) != 0)
		turn_abandon("no more threads can be started");
}

void device_assign_thread(struct task *task)
{
	struct runner *runner = idle_runners;

	task_add(task);
	if (runner) {
		idle_runners = runner->next_idle;
		runner->task = task;
		signal_wake_all(&runner->assigned);
		return;
	}
	runner = layer_alloc(sizeof(*runner));
	runner->task = task;
	device_start_thread(serve, runner);
}
