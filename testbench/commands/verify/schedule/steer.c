#include "config.h"

#include "testbench/commands/verify/schedule/steer.h"

#include "testbench/supervisor/simulator.h"
#include "util/rng.h"

#define MAX_ROUNDS 3
#define SCHEDULES 24
/* In the runner's cost: about six runs of a program. */
#define BUDGET 250
/* The simulator is slow, and needs only an order in which both commands are pending. */
#define SIMULATED_SCHEDULES 2

static bool begin(struct steer *steer, const struct schedule_runner *runner,
		  struct schedule *schedule, const struct site_set *sites)
{
	bool is_new = false;

	for (uint32_t i = 0; i < sites->count; i++)
		is_new |= site_set_add(&steer->known, sites->items[i]);
	if (!is_new || steer->rounds++ >= MAX_ROUNDS)
		return false;
	steer->tried = 0;
	steer->cost_limit = runner->cost + BUDGET;
	schedule->plan.strategy = STRATEGY_STEER;
	schedule->plan.focus = (struct focus){.sites = *sites};
	return true;
}

bool steer_begin_at_hazards(struct steer *steer, const struct schedule_runner *runner,
			    struct schedule *schedule)
{
	if (!begin(steer, runner, schedule, &runner->log.suspects))
		return false;
	steer->needs_bytes = runner->log.needs_bytes &&
			     !target_is_on_oclgrind(runner->run->target) &&
			     !simulator_find_obstacle();
	return true;
}

bool steer_begin_at_races(struct steer *steer, const struct schedule_runner *runner,
			  struct schedule *schedule)
{
	if (!begin(steer, runner, schedule, &runner->log.racing))
		return false;
	schedule->plan.accesses = runner->log.racing;
	return true;
}

bool steer_next(struct steer *steer, const struct schedule_runner *runner,
		struct schedule *schedule)
{
	if (steer->tried == SCHEDULES || runner->cost >= steer->cost_limit ||
	    !stage_has_time(runner->run))
		return false;
	schedule->is_simulated = steer->needs_bytes && steer->tried < SIMULATED_SCHEDULES;
	schedule->plan.seed = rng_derive(schedule->plan.seed, steer->tried++);
	return true;
}
