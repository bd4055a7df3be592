#include "config.h"

#include "testbench/layer/inject/scheduler/turn.h"

#include "testbench/layer/inject/scheduler/blocked-task.h"
#include "testbench/layer/inject/scheduler/decide.h"
#include "testbench/layer/inject/scheduler/device-tasks.h"
#include "testbench/layer/inject/scheduler/virtual-time.h"
#include "util/clock.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

/* A task that makes this many moves in a row, with no progress, may be spinning. */
#define SPIN_MOVES 64
/* In a stall. A spin that gives up in the end may take a million. */
#define ACCESSES_PER_MOVE 64
/* How often a stall may be put down to a long sleep, and that cut short. */
#define MAX_LEAPS 3
/* A program may well poll for a file or another process. */
#define PROGRAM_GRACE 10
/* Reading the CPU clock takes longer than a move. */
#define MOVES_PER_READING 256
/* The runtime's threads may hold a lock of libc's for a moment. */
#define BLOCKED_GRACE_MS 50
/* For each move of a stall, while a resident kernel may be about to end it. */
#define RESIDENT_PAUSE_NS 20000
#define NS_PER_MS UINT64_C(1000000)

static struct choices choices;

/* Since the last progress. */
static struct stall {
	uint64_t moves, streak, accesses;
	uint64_t stalled_at; /* real time */
	uint64_t cpu_at_stall;
	bool is_overdue; /* it is a livelock, unless it ends in the time that it is given */
	unsigned leaps;
	bool is_changing; /* a variable has changed late in it, so a long loop may be getting on */
} stall;

/* The real time for which no task could run, since the virtual clock last leapt. */
static struct idle_time {
	uint64_t total, since;
} idle_time;

void turn_begin(void)
{
	idle_time = (struct idle_time){0};
	schedule.turns = 0;
	turn_note_progress();
}

void turn_note_progress(void)
{
	stall = (struct stall){0};
}

static uint64_t stall_limit(void)
{
	return MAX(SCHEDULE_STALL_MOVES, SCHEDULE_STALL_MOVES_PER_THREAD * tasks_count_threads());
}

static bool is_stalled(void)
{
	return stall.moves > SCHEDULE_STALL_MOVES && stall.moves > stall_limit();
}

bool turn_skips_access(void)
{
	return is_stalled() && ++stall.accesses % ACCESSES_PER_MOVE;
}

void turn_note_change(void)
{
	stall.is_changing |= is_stalled();
}

static bool is_waiting(const struct task *task)
{
	return !task->ended && !task->awaits_group && !task->is_blocked &&
	       (!task->op.gate || task->op.gate(task->op.data));
}

static bool is_ready(const struct task *task)
{
	const struct op *op = &task->op;

	return !op->ready || op->ready(op->data) || virtual_time_is_up(op->deadline) ||
	       task_wait_is_cancelled(task);
}

static void offer(struct task *task, enum wake_reason wake_reason)
{
	*LAYER_PUSH(choices.items, choices.count) = (struct choice){task, wake_reason};
}

static void offer_ready(struct task *task)
{
	offer(task, WAKE_REASON_READY);
}

/* The first deadline to come among the tasks that have not moved since turn @p since, or 0. */
static uint64_t next_deadline(uint64_t since)
{
	uint64_t next = 0;

	for (size_t i = 0; i < schedule.n_tasks; i++) {
		const struct task *task = schedule.tasks[i];
		uint64_t deadline = task->op.deadline;

		if (is_waiting(task) && task->last_turn <= since && deadline &&
		    !virtual_time_is_up(deadline) && (!next || deadline < next))
			next = deadline;
	}
	return next;
}

/* No call is under way and nothing else is left to do, so any time may pass before the next. */
static bool is_host_idle(void)
{
	for (size_t i = 0; i < choices.n_ready; i++)
		if (!choices.items[i].task->op.is_between_calls)
			return false;
	for (size_t i = 0; i < schedule.n_tasks; i++) {
		const struct task *task = schedule.tasks[i];

		if (task->kind == TASK_CALLER && !task->ended && !task->awaits_group &&
		    !task->op.is_between_calls)
			return false;
	}
	return true;
}

static bool can_idle_until(uint64_t deadline)
{
	return deadline && is_host_idle() && deadline == next_deadline(schedule.turns);
}

static void gather(void)
{
	choices.count = 0;
	for (size_t i = 0; i < schedule.n_tasks; i++)
		if (is_waiting(schedule.tasks[i]) && is_ready(schedule.tasks[i]))
			offer_ready(schedule.tasks[i]);
	device_visit_ready(offer_ready);
	choices.n_ready = choices.count;
	for (size_t i = 0; i < schedule.n_tasks; i++) {
		struct task *task = schedule.tasks[i];

		if (!task->ended && device_is_due(task->op.callback))
			offer(task, WAKE_REASON_INLINE);
		if (!is_waiting(task) || is_ready(task))
			continue;
		if (task->op.may_wake_spuriously)
			offer(task, WAKE_REASON_SPURIOUS);
		if (virtual_time_may_skip_to(task->op.deadline) ||
		    can_idle_until(task->op.deadline))
			offer(task, WAKE_REASON_EARLY);
	}
}

bool turn_has_others(const struct task *self)
{
	for (size_t i = 0; i < schedule.n_tasks; i++) {
		const struct task *task = schedule.tasks[i];

		if (task != self && is_waiting(task) && (task->op.deadline || is_ready(task)))
			return true;
	}
	return device_has_work();
}

bool turn_is_awaited_from_outside(void)
{
	for (size_t i = 0; i < schedule.n_tasks; i++)
		if (schedule.tasks[i] != schedule.running && schedule.tasks[i]->op.awaits_outside &&
		    is_waiting(schedule.tasks[i]))
			return true;
	return device_has_resident_launch() || blocked_tasks_await_outside();
}

__attribute__((noreturn)) static void give_up(enum schedule_end end)
{
	schedule.block->log.end = end;
	schedule.give_up();
	for (;;)
		pause();
}

void turn_abandon(const char *why)
{
	struct schedule_log *log = &schedule.block->log;

	snprintf(log->why_lost, sizeof(log->why_lost), "%s", why);
	give_up(SCHEDULE_LOST);
}

__attribute__((noreturn)) static void end_stuck(enum schedule_end end)
{
	struct schedule_log *log = &schedule.block->log;

	/* The runtime's own exit handlers look like the program's, and wait for unseen threads. */
	if (schedule.is_exiting)
		turn_abandon("an exit handler waits for something");
	for (size_t i = 0; i < schedule.n_tasks && log->n_stuck < SCHEDULE_MAX_STUCK; i++) {
		const struct task *task = schedule.tasks[i];
		struct stuck stuck = {.at = decide_describe(task)};

		if (task->ended || task->awaits_group)
			continue;
		if (task->is_blocked)
			stuck = (struct stuck){.at = stuck.at, .wait = WAIT_UNSEEN};
		else if (task->cancelled && end == SCHEDULE_LIVELOCK)
			turn_abandon("a thread is cancelled outside the waits that the rig sees");
		else if (!is_waiting(task) || (!task->op.deadline && !is_ready(task)))
			stuck.wait = WAIT_OTHER;
		if (stuck.wait == WAIT_OTHER && task->op.explain)
			task->op.explain(task->op.data, &stuck);
		log->stuck[log->n_stuck++] = stuck;
	}
	give_up(end);
}

static uint64_t grace(void)
{
	return schedule.block->plan.grace_ms * NS_PER_MS;
}

/* In real time. Unlocks. */
static void pause_for(uint64_t ns)
{
	uint64_t until = clock_now() + ns;
	struct signal never = {0};

	while (clock_now() < until)
		signal_wait(&never, until);
}

/* A signal handler, another process or one of the runtime's threads may yet come to the rescue. */
__attribute__((noreturn)) static void end_in_deadlock(void)
{
	pause_for(MAX(grace(), blocked_tasks_exist() ? BLOCKED_GRACE_MS * NS_PER_MS : 0));
	if (blocked_tasks_settle() || (gather(), choices.n_ready))
		turn_abandon("something outside its threads ends a wait");
	end_stuck(SCHEDULE_DEADLOCK);
}

static uint64_t read_cpu_time(void)
{
	struct timespec used = {0};

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return (uint64_t)used.tv_sec * 1000 * NS_PER_MS + (uint64_t)used.tv_nsec;
}

/* No count of moves tells a loop that never ends from a long one. */
static bool has_had_its_time(void)
{
	uint64_t allowed = schedule.block->plan.stall_ms * NS_PER_MS;

	if (clock_now() - stall.stalled_at < grace() * (schedule.is_program ? PROGRAM_GRACE : 1))
		return false;
	return !allowed || (stall.moves % MOVES_PER_READING == 0 &&
			    read_cpu_time() - stall.cpu_at_stall >= allowed);
}

static void check_for_livelock(void)
{
	uint64_t patience = schedule.block->plan.patience * tasks_count_threads();

	if (device_has_resident_launch()) {
		pause_for(RESIDENT_PAUSE_NS);
		return;
	}
	virtual_time_race_ahead();
	if (!stall.stalled_at) {
		stall.stalled_at = clock_now();
		stall.cpu_at_stall = read_cpu_time();
	}
	if (stall.moves < patience)
		return;

	uint64_t deadline = next_deadline(schedule.turns - patience / 2);

	if (deadline && stall.leaps++ < MAX_LEAPS) {
		virtual_time_idle_until(deadline);
		stall.moves = stall_limit();
	} else if (stall.is_changing) {
		turn_abandon("a thread works on an atomic or volatile variable for very long");
	} else if (has_had_its_time()) {
		if (turn_is_awaited_from_outside())
			turn_abandon("a thread polls while another waits for something outside");
		end_stuck(SCHEDULE_LIVELOCK);
	} else {
		stall.is_overdue = true;
	}
}

/* A switch takes far longer than a call, so a loop that is given time to end has longer turns. */
static struct choice choose_in_stall(void)
{
	if (choices.n_ready > 1)
		schedule_reach_limit(LIMIT_STALL);
	for (size_t i = 0; stall.is_overdue && i < choices.n_ready; i++) {
		const struct task *task = choices.items[i].task;

		if (task->last_turn == schedule.turns && !task->op.yields)
			return choices.items[i];
	}
	return decide_fairly(&choices);
}

/*
 * No task can run. What is outside the schedule does not follow the virtual clock, so while that
 * may wake one, the time until @p deadline must really pass.
 */
static bool must_stay_idle(uint64_t deadline)
{
	uint64_t now = clock_now();

	if (!schedule.is_draining && turn_is_awaited_from_outside()) {
		schedule.block->log.has_idled = true;
		idle_time.total += idle_time.since ? now - idle_time.since : 0;
		idle_time.since = now;
		if (!deadline || idle_time.total < virtual_time_until(deadline))
			return true;
	}
	idle_time = (struct idle_time){0};
	return false;
}

/*
 * A spurious wake-up alone is no way forward: nothing says that one will ever come.
 * @return false if the schedule must stay idle
 */
static bool gather_until_ready(void)
{
	for (gather(); !choices.n_ready; gather()) {
		uint64_t deadline = next_deadline(schedule.turns);

		if (must_stay_idle(deadline))
			return false;
		if (!deadline)
			end_in_deadlock();
		virtual_time_idle_until(deadline);
	}
	return true;
}

/* @return NULL if none can run yet */
static struct task *pick(bool was_idle)
{
	struct task *back = blocked_tasks_settle();

	/* It goes on to its next scheduling point, which takes no decision. */
	if (back)
		return back;
	stall.moves += !was_idle;

	bool stalled = is_stalled();

	if (stalled && !was_idle)
		check_for_livelock();
	if (!gather_until_ready())
		return NULL;

	struct choice choice = stalled ? choose_in_stall() : decide(&choices);

	if (choice.wake_reason == WAKE_REASON_EARLY && can_idle_until(choice.task->op.deadline))
		virtual_time_idle_until(choice.task->op.deadline);
	else if (choice.wake_reason == WAKE_REASON_EARLY)
		virtual_time_skip_to(choice.task->op.deadline);
	virtual_time_tick();
	stall.streak = choice.task->last_turn == schedule.turns ? stall.streak + 1 : 0;
	choice.task->wake_reason = choice.wake_reason;
	choice.task->last_turn = ++schedule.turns;
	return choice.task;
}

static void hand_to(struct task *task)
{
	schedule.running = task;
	blocked_task_note_move();
	signal_wake_all(&task->turn);
}

static void dispatch(bool may_run_commands)
{
	bool was_idle = schedule.is_idle;
	struct task *task;

	schedule.running = NULL;
	schedule.is_idle = false;
	while ((task = pick(was_idle)) && may_run_commands && device_is_plain_command(task))
		device_run_here(task);
	if (!task) {
		schedule.is_idle = true;
		blocked_task_note_move();
		return;
	}
	idle_time.since = 0;
	if (!task->thread && task->kind >= TASK_COMMAND)
		device_assign_thread(task);
	hand_to(task);
}

void turn_pass(void)
{
	dispatch(false);
}

void turn_await(struct task *self)
{
	while (schedule.running != self)
		signal_wait(&self->turn, FOREVER);
}

void turn_take(struct task *self, const struct op *op)
{
	blocked_task_return(self);
	if (op->objects[0] != self->last_read.address)
		self->last_read.stack = 0;
	self->op = *op;
	self->prioritised = false;
	self->wake_reason = WAKE_REASON_READY;
	if (self->no_preempt && is_waiting(self) && is_ready(self) && !op->yields)
		return;
	self->op.yields |= self->failed_try || stall.streak % SPIN_MOVES == SPIN_MOVES - 1;
	self->failed_try = false;
	dispatch(true);
	turn_await(self);
}

/* The main thread is blocked for real meanwhile, and goes on as soon as the last caller is gone. */
static bool is_group_over(void)
{
	for (size_t i = 1; i < schedule.n_tasks; i++)
		if (schedule.tasks[i]->kind == TASK_CALLER && !schedule.tasks[i]->ended)
			return false;
	return schedule.tasks[0]->awaits_group;
}

void turn_end(struct task *self)
{
	self->ended = true;
	turn_note_progress();
	if (is_group_over()) {
		schedule.tasks[0]->awaits_group = false;
		hand_to(schedule.tasks[0]);
	} else if (tasks_count_threads()) {
		turn_pass();
	} else {
		/* A program whose first thread called pthread_exit() ends with its last. */
		schedule.running = NULL;
		schedule.in_control = false;
	}
}
