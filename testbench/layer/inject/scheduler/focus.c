/*
 * STRATEGY_SURW follows Zhao et al., "Selectively Uniform Concurrency Testing" (ASPLOS 2025). A
 * task is drawn by the number of steps in focus that it has left, which makes all orders of those
 * steps equally likely. STRATEGY_STEER is after one suspected conflict, so in half of its
 * schedules it makes the threads alternate.
 */
#include "config.h"

#include "testbench/layer/inject/scheduler/focus.h"

#include "testbench/layer/core/call-stack.h"

/* When they alternate, of the thread that took the last step, against 1 for the others. */
#define REPEAT_WEIGHT 0.2

static uint32_t last_owner;
static bool alternates;
/* All tasks at one site share one weight, so one reader is as likely as a hundred writers. */
static bool weighs_sites;

void focus_begin(struct rng *rng)
{
	last_owner = UINT32_MAX;
	weighs_sites = rng_below(rng, 2);
	alternates = schedule.block->plan.strategy == STRATEGY_STEER && rng_below(rng, 2);
}

static double count_steps_left(const struct task *task)
{
	const struct focus *focus = &schedule.block->plan.focus;

	for (size_t i = 0; i < focus->n_weights && i < SCHEDULE_MAX_WEIGHTS; i++)
		if (focus->weights[i].task == task->id &&
		    focus->weights[i].steps > task->steps_in_focus)
			return focus->weights[i].steps - task->steps_in_focus;
	return 1;
}

static double weigh(const struct choices *choices, const struct task *task)
{
	double weight = count_steps_left(task);
	size_t n_alike = 0;

	if (!task->is_in_focus)
		return 1;
	if (alternates && task->owner == last_owner)
		weight = REPEAT_WEIGHT;
	for (size_t i = 0; weighs_sites && i < choices->n_ready; i++)
		n_alike += choices->items[i].task->op.stack == task->op.stack;
	return weight / (double)(n_alike ?: 1);
}

/*
 * Only the lowest take part in a draw. Commands are held longest, so that all which could conflict
 * are enqueued. A thread that yields may be spinning on one that is held, so it joins their draw.
 */
static int rank_of(const struct task *task)
{
	return !task->is_in_focus ? 0 : task->kind == TASK_COMMAND ? 2 : 1;
}

/* A Python thread that is held at a call keeps all others out, so it is also held just after it. */
static bool is_in_focus(const struct task *task)
{
	if (task->op.awaits_python)
		return task->is_in_focus;
	return !task->op.is_return && !task->op.is_beginning &&
	       site_set_has(&schedule.block->plan.focus.sites,
			    (uint32_t)stack_hash(task->op.stack));
}

struct choice focus_choose(const struct choices *choices, struct rng *rng)
{
	struct choice choice = choices->items[0];
	int lowest = INT32_MAX;
	double total = 0;

	for (size_t i = 0; i < choices->n_ready; i++) {
		struct task *task = choices->items[i].task;

		task->is_in_focus = is_in_focus(task);
		if (!task->op.yields && rank_of(task) < lowest)
			lowest = rank_of(task);
	}
	for (size_t i = 0; i < choices->n_ready; i++) {
		const struct task *task = choices->items[i].task;

		if (rank_of(task) > lowest || (task->op.yields && !lowest))
			continue;

		double weight = weigh(choices, task);

		total += weight;
		if (rng_unit(rng) * total < weight)
			choice = choices->items[i];
	}
	if (choice.task->is_in_focus) {
		choice.task->steps_in_focus++;
		last_owner = choice.task->owner;
	}
	return choice;
}
