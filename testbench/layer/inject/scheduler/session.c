#include "config.h"

#include "testbench/layer/inject/scheduler/session.h"

#include "testbench/layer/inject/scheduler/blocked-task.h"
#include "testbench/layer/inject/scheduler/decide.h"
#include "testbench/layer/inject/scheduler/delay.h"
#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/lock-order.h"
#include "testbench/layer/inject/scheduler/one-core.h"
#include "testbench/layer/inject/scheduler/virtual-time.h"
#include "testbench/layer/inject/scheduler/waits.h"
#include "testbench/layer/sync/thread-table.h"

#include <link.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* glibc's, behind C++'s thread_local. In exit(), these destructors run before any handler. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module); /* NOLINT */

static struct schedule_block *program_sheet;
static bool is_counted; /* among the program's processes */

static struct {
	size_t first; /* in schedule.tasks */
	uint32_t arrived;
} wave;

/* Every thread is still where it got stuck, which is what a debugger is there to show. */
static void give_up(void)
{
	if (schedule.sheet->plan.debugged)
		raise(SIGTRAP);
	if (!schedule.is_program)
		worker_api.give_up();
	thread_table_open();
	thread_table_header()->ended_by_layer = true;
	kill(getpid(), SIGKILL);
}

static void begin_locked(struct schedule_block *sheet)
{
	schedule.sheet = sheet;
	schedule.give_up = give_up;
	schedule.in_control = sheet->plan.strategy != STRATEGY_DELAY;
	sheet->log.pid = getpid();
	if (!schedule.in_control) {
		delay_begin();
		return;
	}
	schedule.running = task_new(TASK_CALLER, MAIN_TASK);
	task_enlist(schedule.running);
	task_bind(schedule.running);
	turn_begin();
	decide_begin();
	time_begin();
	locks_begin();
	waits_begin();
	device_begin();
	watchdog_begin();
	if (sheet->plan.is_light)
		one_core_begin();
}

void session_arm(struct run_control *run)
{
	if (!run->has_schedule)
		return;
	if (worker_api.clients.armed_by == ARMED_BY_PROGRAM)
		program_sheet = &run->schedule;
	else
		begin_locked(&run->schedule);
}

static void enlist_wave(uint32_t first_id, uint32_t count)
{
	wave.first = schedule.n_tasks;
	for (uint32_t i = 0; i < count; i++) {
		struct task *task = task_new(TASK_CALLER, first_id + i);

		task->op.name = "the thread";
		task->op.is_between_calls = true;
		task_enlist(task);
	}
}

static void join_group(uint32_t id, uint32_t index, uint32_t count)
{
	layer_lock();
	if (schedule.in_control) {
		if (wave.arrived++ == 0)
			enlist_wave(id - index, count);

		struct task *self = schedule.tasks[wave.first + index];

		task_bind_for_life(self);
		if (wave.arrived == count) {
			wave.arrived = 0;
			schedule.tasks[0]->away = true;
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
		turn_note_progress();
		turn_take(task_self(),
			  &(struct op){.name = name, .is_sync = true, .is_between_calls = true});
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

	uint64_t limit = schedule.turns + SCHEDULE_DRAIN_MOVES;

	if (schedule.in_control && !is_drained(&limit)) {
		turn_note_progress();
		turn_take(task_self(),
			  &(struct op){.name = "the end", .ready = is_drained, .data = &limit});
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
	schedule.sheet = NULL;
}

void session_disarm(struct run_control *run)
{
	if (run->has_schedule)
		end_locked();
}

const struct scheduler_api scheduler_api = {join_group, pass, drain};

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
void session_begin_program(bool is_opencl_call)
{
	struct schedule_block *sheet = program_sheet;

	if (!sheet || is_counted || (!is_opencl_call && !dl_iterate_phdr(is_loader, NULL)))
		return;
	is_counted = true;
	if (__atomic_fetch_add(&sheet->log.processes, 1, __ATOMIC_SEQ_CST) != sheet->plan.process)
		return;
	schedule.is_program = true;
	begin_locked(sheet);
	if (!schedule.in_control)
		return;
	task_bind_for_life(schedule.running);
	__cxa_thread_atexit_impl(note_exit, NULL, &program_sheet);
}

void session_forked(void)
{
	is_counted = false;
	end_locked();
}
