/*
 * A schedule is logged as its departures from the usual choice. Saved schedules depend on that
 * choice, on the tasks' ids and on where the scheduling points are: changing any of them takes a
 * new version of the file.
 */
#include "config.h"

#include "testbench/layer/inject/scheduler/decide.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/inject/scheduler/strategy.h"
#include "testbench/layer/record/timeline-client.h"
#include "util/rng.h"

#include <stdio.h>
#include <string.h>

/* The last task that was not a command. */
static struct task *last;

static struct name {
	const char *text;
	uint64_t hash;
} names[SCHEDULE_MAX_NAMES];

void decide_begin(void)
{
	last = schedule.running;
	strategy_begin();
}

/* The last index stands for all names that found no room. */
static uint8_t index_name(const char *text)
{
	struct schedule_log *log = &schedule.block->log;
	uint32_t i = 0;

	while (i < log->n_names && names[i].text != text)
		i++;
	if (i == SCHEDULE_MAX_NAMES)
		return SCHEDULE_MAX_NAMES - 1;
	if (i == log->n_names) {
		names[i] = (struct name){text, 0};
		for (const char *c = text; *c; c++)
			names[i].hash = rng_derive(names[i].hash, (unsigned char)*c);
		snprintf(log->names[log->n_names++], SCHEDULE_NAME_SIZE, "%s", text);
	}
	return (uint8_t)i;
}

struct move decide_describe(const struct task *task)
{
	return (struct move){
		.task = task->id,
		.owner = task->owner,
		.stack = task->op.stack,
		.site = (uint32_t)stack_hash(task->op.stack),
		.object = task->op.objects[0]
				  ? (uint32_t)rng_derive(0, (uintptr_t)task->op.objects[0])
				  : 0,
		.name = index_name(task->op.name),
		.kind = (uint8_t)task->kind,
		.is_return = task->op.is_return,
		.is_beginning = task->op.is_beginning,
	};
}

struct choice decide_fairly(const struct choices *choices)
{
	struct choice oldest = choices->items[0];

	for (size_t i = 1; i < choices->n_ready; i++)
		if (choices->items[i].task->last_turn < oldest.task->last_turn)
			oldest = choices->items[i];
	return oldest;
}

/* A thread runs until it waits or yields. Then comes the device, and then any other thread. */
static int usual_rank(const struct task *task)
{
	if (task == last)
		return task->op.yields ? 0 : 4;
	if (task->kind == TASK_COMMAND)
		return task->command->needed ? 3 : 2;
	return 1;
}

static struct choice usual_choice(const struct choices *choices)
{
	struct choice best = choices->items[0];

	for (size_t i = 1; i < choices->n_ready; i++) {
		const struct task *task = choices->items[i].task;
		int lead = usual_rank(task) - usual_rank(best.task);

		if (lead > 0 || (lead == 0 && task->last_turn < best.task->last_turn))
			best = choices->items[i];
	}
	return best;
}

static struct instant present(void)
{
	return (struct instant){last->id, last->moves, last->device_moves};
}

static struct choice replay(const struct choices *choices, struct choice usual)
{
	const struct switches *switches = &schedule.block->to_replay;
	const struct task_switch *wanted = switches->items, *end = wanted + switches->count;
	struct instant now = present();

	while (wanted < end && memcmp(&wanted->at, &now, sizeof(now)) != 0)
		wanted++;
	if (wanted == end)
		return usual;
	for (size_t i = 0; i < choices->count; i++)
		if (choices->items[i].task->id == wanted->to &&
		    choices->items[i].wake_reason == wanted->wake_reason)
			return choices->items[i];
	return usual;
}

static void record(struct choice choice, struct choice usual)
{
	bool is_switch = choice.task != usual.task || choice.wake_reason != usual.wake_reason;
	struct schedule_log *log = &schedule.block->log;
	struct move move = decide_describe(choice.task);

	move.wake_reason = (uint8_t)choice.wake_reason;
	move.is_switch = is_switch;
	move.is_preemption = is_switch && usual.task->owner == last->id;
	if (is_switch)
		log->switches.items[log->switches.count++] =
			(struct task_switch){present(), move.task, choice.wake_reason};
	if (is_switch)
		timeline_mark_switch(move.is_preemption,
				     move.is_preemption ? last->op.stack : move.stack);
	if (log->n_moves < SCHEDULE_MAX_MOVES)
		log->moves[log->n_moves++] = move;
	log->hash = rng_derive(log->hash + names[move.name].hash,
			       (uint64_t)choice.wake_reason << 32 | move.task);
	log->total++;
	log->contested += tasks_count_threads() > 1;
}

struct choice decide(const struct choices *choices)
{
	struct choice usual = usual_choice(choices), choice = usual;

	if (schedule.block->log.switches.count < SCHEDULE_MAX_SWITCHES)
		choice = schedule.block->plan.strategy == STRATEGY_REPLAY
				 ? replay(choices, usual)
				 : strategy_choose(choices);
	else if (choices->count > 1)
		schedule_reach_limit(LIMIT_SWITCHES);
	record(choice, usual);
	if (choice.task->kind != TASK_COMMAND)
		last = choice.task;
	if (choice.task->kind == TASK_COMMAND || last->op.awaits_device) {
		last->device_moves++;
	} else {
		last->moves++;
		last->device_moves = 0;
	}
	return choice;
}
