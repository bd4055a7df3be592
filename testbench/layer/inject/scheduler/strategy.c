/*
 * But for those of focus.h, all strategies run the ready task of highest priority, and differ in
 * when priorities change. PCT is from Burckhardt et al. (ASPLOS 2010), and POS from Yuan et al.
 * (CAV 2018).
 */
#include "config.h"

#include "testbench/layer/inject/scheduler/strategy.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/inject/scheduler/focus.h"
#include "testbench/layer/inject/scheduler/lock-order.h"
#include "util/rng.h"

#define MAX_CHANGE_POINTS 2
#define MAX_ODD_WAKE_UPS 4
#define SHORTEST_NAP 8U /* moves */
#define NAP_DOUBLINGS 6

/* Threads start between 1 and 2, and whatever is demoted goes below 0. */
#define PRIORITY_EAGER 3.0
#define PRIORITY_WOKEN 2.0
#define PRIORITY_LAZY 0.5

struct site {
	uint32_t stack;
	bool is_return, selected;
};

static struct {
	enum strategy strategy;
	struct rng rng;
	double lowest, highest;
	double eagerness;  /* the chance that a command runs before anyone waits for it */
	double odd_chance; /* of a spurious or early wake-up, at a move that allows one */
	double site_chance;
	unsigned odd_wake_ups; /* that are left */
	uint64_t change_points[MAX_CHANGE_POINTS];
	size_t n_change_points;
} state;

static struct site *sites;
static size_t n_sites;

static bool happens(double chance)
{
	return rng_unit(&state.rng) < chance;
}

static double one_of(double a, double b, double c)
{
	return (double[]){a, b, c}[rng_below(&state.rng, 3)];
}

static bool has_focus(void)
{
	return state.strategy == STRATEGY_SURW || state.strategy == STRATEGY_STEER;
}

void strategy_begin(void)
{
	const struct schedule_plan *plan = &schedule.block->plan;

	state.strategy = plan->strategy;
	state.rng.state = plan->seed;
	state.lowest = 0;
	state.highest = PRIORITY_WOKEN;
	state.eagerness = one_of(0, 0.5, 1);
	state.odd_chance = one_of(0, 0.02, 0.2);
	state.site_chance = one_of(0.04, 0.08, 0.16);
	state.odd_wake_ups = MAX_ODD_WAKE_UPS;
	state.n_change_points = 0;
	if (plan->strategy >= STRATEGY_PCT1 && plan->strategy <= STRATEGY_PCT3)
		state.n_change_points = plan->strategy - STRATEGY_PCT1;
	for (size_t i = 0; i < state.n_change_points; i++)
		state.change_points[i] = 1 + rng_below(&state.rng, plan->horizon + 1);
	n_sites = 0;
	if (has_focus())
		focus_begin(&state.rng);
}

static bool keeps_priorities(void)
{
	return state.strategy != STRATEGY_RANDOM && state.strategy != STRATEGY_POS;
}

static void rank(struct task *task)
{
	task->priority = 1 + rng_unit(&state.rng);
	task->ranked = true;
	task->demoted = false;
	/* A rank of its own for each command would preempt its thread at every other wait. */
	if (task->kind == TASK_COMMAND && keeps_priorities())
		task->priority = happens(state.eagerness) ? PRIORITY_EAGER : PRIORITY_LAZY;
}

static void demote(struct task *task)
{
	task->priority = --state.lowest;
	task->demoted = true;
}

static double priority_of(const struct task *task)
{
	bool is_urgent = task->kind == TASK_COMMAND && task->command->needed && !task->demoted;

	return is_urgent && keeps_priorities() ? PRIORITY_EAGER : task->priority;
}

static struct choice highest(const struct choices *choices)
{
	struct choice best = choices->items[0];

	for (size_t i = 1; i < choices->n_ready; i++)
		if (priority_of(choices->items[i].task) > priority_of(best.task))
			best = choices->items[i];
	return best;
}

/* Each site is drawn once a schedule, so a rare one is as likely as one in a loop. */
static bool is_selected(const struct op *op)
{
	for (size_t i = 0; i < n_sites; i++)
		if (sites[i].stack == op->stack && sites[i].is_return == op->is_return)
			return sites[i].selected;

	bool selected = happens(state.site_chance * (op->is_sync ? 3 : 1));

	*LAYER_PUSH(sites, n_sites) = (struct site){op->stack, op->is_return, selected};
	return selected;
}

static bool is_at_delay_site(const struct task *task)
{
	const uint64_t *delay_sites = schedule.block->plan.delay_sites;

	for (size_t i = 0; i < SCHEDULE_MAX_CYCLE && delay_sites[i]; i++)
		if (delay_sites[i] == stack_hash(task->op.stack))
			return locks_held_by(task);
	return false;
}

/* Short and long ones alike: from a few calls to several requests. */
static void nap(struct task *task)
{
	demote(task);
	task->nap_end = schedule.turns + 1 +
			rng_below(&state.rng, SHORTEST_NAP << rng_below(&state.rng, NAP_DOUBLINGS));
}

/* It goes on at once, in the middle of whatever the others are doing. */
static void end_nap(struct task *task)
{
	/* Above all who woke before it, and below the commands that they wait for. */
	state.highest += (PRIORITY_EAGER - state.highest) / 16;
	task->priority = state.highest;
	task->nap_end = 0;
	task->demoted = false;
}

/* Once for each op, when it is first ready. */
static void prioritise(struct task *task)
{
	bool is_new = !task->prioritised;

	if (!task->ranked || state.strategy == STRATEGY_RANDOM ||
	    (state.strategy == STRATEGY_POS && is_new))
		rank(task);
	if (task->nap_end && schedule.turns >= task->nap_end)
		end_nap(task);
	if (!is_new)
		return;
	task->prioritised = true;
	if (state.strategy == STRATEGY_NAPS && !task->op.yields && is_selected(&task->op) &&
	    happens(0.5))
		nap(task);
	if (task->op.yields || is_at_delay_site(task) ||
	    (state.strategy == STRATEGY_SITES && is_selected(&task->op) && happens(0.5)))
		demote(task);
}

static bool conflict(const struct op *a, const struct op *b)
{
	for (size_t i = 0; i < 2; i++)
		if (a->objects[i] &&
		    (a->objects[i] == b->objects[0] || a->objects[i] == b->objects[1]))
			return true;
	return false;
}

static void rank_conflicting(const struct choices *choices, const struct task *chosen)
{
	for (size_t i = 0; i < choices->n_ready; i++)
		if (conflict(&choices->items[i].task->op, &chosen->op))
			rank(choices->items[i].task);
}

static struct choice wake_early_or_spuriously(const struct choices *choices)
{
	size_t index = choices->n_ready + rng_below(&state.rng, choices->count - choices->n_ready);
	struct choice choice = choices->items[index];

	state.odd_wake_ups--;
	/* What it does next is the point of waking it. */
	if (keeps_priorities() && happens(0.5))
		choice.task->priority = PRIORITY_WOKEN + rng_unit(&state.rng);
	return choice;
}

struct choice strategy_choose(const struct choices *choices)
{
	if (has_focus())
		return focus_choose(choices, &state.rng);
	if (choices->count > choices->n_ready && state.odd_wake_ups && happens(state.odd_chance))
		return wake_early_or_spuriously(choices);
	for (size_t i = 0; i < choices->n_ready; i++)
		prioritise(choices->items[i].task);
	for (size_t i = 0; i < state.n_change_points; i++) {
		if (state.change_points[i] != schedule.block->log.contested)
			continue;
		state.change_points[i] = UINT64_MAX;
		demote(highest(choices).task);
	}

	struct choice choice = highest(choices);

	if (state.strategy == STRATEGY_POS)
		rank_conflicting(choices, choice.task);
	return choice;
}
