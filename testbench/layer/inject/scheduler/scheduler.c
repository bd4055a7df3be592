#include "config.h"

#include "testbench/layer/inject/scheduler/scheduler.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/client.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/inject/scheduler/blocked-task.h"
#include "testbench/layer/inject/scheduler/decide.h"
#include "testbench/layer/inject/scheduler/delay.h"
#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/lock-order.h"
#include "testbench/layer/inject/scheduler/one-core.h"
#include "testbench/layer/inject/scheduler/sync-points.h"
#include "testbench/layer/inject/scheduler/turn.h"
#include "testbench/layer/inject/scheduler/virtual-time.h"
#include "testbench/layer/inject/scheduler/waits.h"
#include "testbench/layer/sync/thread-table.h"

#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The beginning and the end of a schedule, in a worker or in a program. */

/* glibc's, behind C++'s thread_local. In exit(), these destructors run before any handler. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module); /* NOLINT */

static struct schedule_block *program_block;
static bool is_counted; /* among the program's processes */

static struct {
	size_t first; /* in schedule.tasks */
	uint32_t arrived;
} group;

/* Every thread is still where it got stuck, which is what a debugger is there to show. */
static void give_up(void)
{
	if (schedule.block->plan.debugged)
		raise(SIGTRAP);
	if (!schedule.is_program)
		worker_api.give_up();
	thread_table_open();
	thread_table_header()->ended_by_layer = true;
	kill(getpid(), SIGKILL);
}

static void begin_locked(struct schedule_block *block)
{
	schedule.block = block;
	schedule.give_up = give_up;
	schedule.in_control = block->plan.strategy != STRATEGY_DELAY;
	block->log.pid = getpid();
	if (!schedule.in_control) {
		delay_begin();
		return;
	}
	schedule.running = task_new(TASK_CALLER, MAIN_TASK);
	task_add(schedule.running);
	task_bind(schedule.running);
	turn_begin();
	decide_begin();
	virtual_time_begin();
	locks_begin();
	waits_begin();
	device_begin();
	blocked_task_begin();
	if (block->plan.is_light)
		one_core_begin();
}

static void arm(struct run_control *run)
{
	if (!run->has_schedule || !run->schedule.plan.is_light ||
	    run->schedule.plan.strategy == STRATEGY_DELAY)
		one_core_leave();
	if (!run->has_schedule)
		return;
	if (worker_api.clients.armed_by == ARMED_BY_PROGRAM)
		program_block = &run->schedule;
	else
		begin_locked(&run->schedule);
}

static void add_group(uint32_t first_id, uint32_t count)
{
	group.first = schedule.n_tasks;
	for (uint32_t i = 0; i < count; i++) {
		struct task *task = task_new(TASK_CALLER, first_id + i);

		task->op = (struct op){
			.name = "the thread", .is_beginning = true, .is_between_calls = true};
		task_add(task);
	}
}

static void join_group(uint32_t id, uint32_t index, uint32_t count)
{
	layer_lock();
	if (schedule.in_control) {
		if (group.arrived++ == 0)
			add_group(id - index, count);

		struct task *self = schedule.tasks[group.first + index];

		task_bind_until_exit(self);
		if (group.arrived == count) {
			group.arrived = 0;
			schedule.tasks[0]->awaits_group = true;
			turn_pass();
		}
		turn_await(self);
	}
	layer_unlock();
}

static void pass(const char *name)
{
	layer_lock();
	if (schedule.in_control) {
		blocked_task_return(task_self());
		turn_note_progress();
		turn_take(task_self(), &(struct op){.name = name,
						    .is_beginning = true,
						    .is_sync = true,
						    .is_between_calls = true});
	}
	layer_unlock();
}

static bool is_drained(const void *limit)
{
	return schedule.turns >= *(const uint64_t *)limit || !turn_has_others(schedule.tasks[0]);
}

static void drain(void)
{
	layer_lock();
	if (schedule.in_control)
		blocked_task_return(task_self());

	uint64_t limit = schedule.turns + SCHEDULE_DRAIN_MOVES;

	schedule.is_draining = true;
	if (schedule.in_control && !is_drained(&limit)) {
		turn_note_progress();
		turn_take(task_self(), &(struct op){.name = "the end",
						    .is_beginning = true,
						    .ready = is_drained,
						    .data = &limit});
		if (turn_has_others(schedule.tasks[0]))
			schedule_reach_limit(LIMIT_DRAIN);
	}
	layer_unlock();
}

static void end_locked(void)
{
	tasks_clear();
	device_end();
	one_core_end();
	schedule.in_control = false;
	schedule.block = NULL;
}

static void disarm(struct run_control *run)
{
	if (run->has_schedule)
		end_locked();
}

static const struct scheduler_api scheduler_api = {join_group, pass, drain};

static int is_loader(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	return strstr(info->dlpi_name, "/libOpenCL.so") != NULL;
}

static void note_exit(void *unused)
{
	(void)unused;
	schedule.is_exiting = true;
}

/* The shells and scripts that lead to the program are left as they are. */
static void begin_program(bool is_opencl_call)
{
	struct schedule_block *block = program_block;

	if (!block || is_counted || (!is_opencl_call && !dl_iterate_phdr(is_loader, NULL)))
		return;
	is_counted = true;
	if (__atomic_fetch_add(&block->log.processes, 1, __ATOMIC_SEQ_CST) != block->plan.process)
		return;
	schedule.is_program = true;
	begin_locked(block);
	if (!schedule.in_control)
		return;
	task_bind_until_exit(schedule.running);
	__cxa_thread_atexit_impl(note_exit, NULL, &program_block);
}

static void forked(void)
{
	is_counted = false;
	end_locked();
}

/* The hooks, which turn the target's calls into scheduling points. */

#define UNKNOWN_COMMAND "a command involves an extension that the layer does not know"

bool schedule_runs_this_thread(void)
{
	return __atomic_load_n(&schedule.in_control, __ATOMIC_RELAXED) && task_self();
}

static bool is_delaying(void)
{
	return schedule.block && schedule.block->plan.strategy == STRATEGY_DELAY;
}

/* The task of a thread that is about to do something that others could notice. Unlocks. */
static struct task *acting_task(void)
{
	if (!task_self() && layer_thread()->callbacks)
		turn_abandon("a callback synchronises on one of the runtime's threads");

	struct task *self = task_self() ?: blocked_task_adopt_self();

	blocked_task_return(self);
	return self;
}

/* A thread that finds at one line what it found there last is spinning, and others should go. */
static void note_read(struct task *self, const void *address, size_t size)
{
	struct last_read now = {.address = address, .stack = self->op.stack},
			 last = self->last_read;

	memcpy(&now.value, address, size < sizeof(now.value) ? size : sizeof(now.value));
	self->last_read = now;
	if (now.address == last.address && now.value != last.value)
		turn_note_change();
	else if (now.address == last.address && now.stack == last.stack)
		self->failed_try = true;
}

void schedule_access(const char *name, const void *address, size_t size, const void *caller)
{
	if (is_delaying())
		delay_at(stack_of_address(caller));
	if (!schedule_runs_this_thread())
		return;
	blocked_task_return(task_self());
	if (!size || !turn_skips_access())
		turn_take(task_self(), &(struct op){.name = name,
						    .stack = stack_of_address(caller),
						    .is_sync = true,
						    .objects = {address}});
	if (size)
		note_read(task_self(), address, size);
}

static uint32_t site_of(const void *caller)
{
	return (uint32_t)stack_hash(stack_of_address(caller));
}

bool schedule_stops_at(const void *caller)
{
	return schedule.in_control && schedule.block->plan.accesses.count &&
	       site_set_has(&schedule.block->plan.accesses, site_of(caller));
}

void schedule_note_suspects(uint32_t stack, uint32_t other_stack, bool needs_bytes)
{
	if (!schedule.in_control)
		return;
	site_set_add(&schedule.block->log.suspects, (uint32_t)stack_hash(stack));
	site_set_add(&schedule.block->log.suspects, (uint32_t)stack_hash(other_stack));
	schedule.block->log.needs_bytes |= needs_bytes;
}

void schedule_note_race(const void *caller, const void *other_caller)
{
	if (schedule.in_control && caller)
		site_set_add(&schedule.block->log.racing, site_of(caller));
	if (schedule.in_control && other_caller)
		site_set_add(&schedule.block->log.racing, site_of(other_caller));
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
	begin_program(true);
	if (is_delaying())
		delay_at(call_stack(call));
	if (!schedule.in_control)
		return;
	if (call->effects & EFFECT_ENQUEUES)
		turn_abandon(UNKNOWN_COMMAND);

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
	task_self()->failed_try |= is_failed_poll(call);
}

static void command(struct command *command)
{
	if (!schedule_runs_this_thread())
		return;
	if (command->opaque || command->has_foreign_waits)
		turn_abandon(UNKNOWN_COMMAND);
	device_adopt_command(task_self(), command);
}

/* The runtime makes all but event callbacks from within a call, and may hold its own locks. */
static void callback_begin(struct callback *callback)
{
	if (schedule_runs_this_thread())
		task_self()->no_preempt += callback->kind != CALLBACK_EVENT;
}

static void callback_end(struct callback *callback)
{
	if (schedule_runs_this_thread())
		acting_task()->no_preempt -= callback->kind != CALLBACK_EVENT;
}

static void before_sync(struct sync *sync)
{
	if (sync->op == SYNC_CREATE)
		begin_program(false);
	if (sync->op == SYNC_START && schedule.in_control)
		sync_start_thread(sync);
	if (sync->caller && is_delaying() && !sync->is_interpreters)
		delay_at(stack_of_address(sync->caller));
}

static void during_sync(struct sync *sync)
{
	if (schedule.in_control && sync->is_interpreters)
		waits_for_python(sync);
	else if (schedule.in_control)
		sync_during(acting_task(), sync);
}

static void after_sync(struct sync *sync)
{
	if (sync->is_interpreters)
		return;
	if (schedule.in_control)
		sync_after(acting_task(), sync);
	else if (is_delaying() && (sync->op == SYNC_UNLOCK || sync->op == SYNC_POST))
		delay_at(stack_of_address(sync->caller));
}

/* A thread that never made a call under the scheduler must still be seen to end. */
static void thread_ended(struct thread *thread)
{
	if (schedule_runs_this_thread())
		blocked_task_return(thread->slot[CLIENT_SCHEDULER]);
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
	.arm = arm,
	.disarm = disarm,
	.forked = forked,
	.thread_ended = thread_ended,
	.created = device_object_created,
	.enter = enter,
	.leave = leave,
	.command = command,
	.command_freed = device_command_freed,
	.callback_begin = callback_begin,
	.callback_end = callback_end,
	.callback_freed = device_callback_freed,
};
LAYER_CLIENT(scheduler);
