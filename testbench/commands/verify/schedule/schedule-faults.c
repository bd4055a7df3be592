#include "config.h"

#include "testbench/commands/verify/schedule/schedule-faults.h"

#define COMMANDS_PER_REQUEST 6
#define MAX_BUSY_LAUNCHES 3
#define FIRMWARE_ERROR 7

bool schedule_faults_exist(const struct schedule_faults *schedule_faults)
{
	return schedule_faults->odds || schedule_faults->fault.times;
}

static uint32_t up_to(struct rng *rng, unsigned int most)
{
	return 1 + (uint32_t)rng_below(rng, most);
}

struct schedule_faults schedule_faults_draw(struct rng *rng, unsigned int requests)
{
	static const enum fault_kind kinds[] = {FAULT_ERROR, FAULT_ERROR,    FAULT_ERROR,
						FAULT_BUSY,  FAULT_FIRMWARE, FAULT_TERMINATE,
						FAULT_LOSE};
	struct fault fault = {.kind = kinds[rng_below(rng, ARRAY_SIZE(kinds))], .times = 1};
	bool is_of_launch = fault.kind == FAULT_BUSY || fault.kind == FAULT_FIRMWARE;

	if (fault.kind == FAULT_ERROR)
		return (struct schedule_faults){.odds = 15 * up_to(rng, 2 * requests)};
	fault.nth = up_to(rng, is_of_launch ? requests : requests * COMMANDS_PER_REQUEST);
	if (fault.kind == FAULT_BUSY)
		fault.times = up_to(rng, MAX_BUSY_LAUNCHES);
	if (fault.kind == FAULT_FIRMWARE)
		fault.code = FIRMWARE_ERROR;
	return (struct schedule_faults){.fault = fault};
}

struct fault_plan schedule_faults_plan(const struct schedule_faults *schedule_faults,
				       const struct fault_plan *base, uint64_t seed)
{
	struct fault_plan plan = *base;

	plan.faults[0] = schedule_faults->fault;
	plan.count = schedule_faults->fault.times > 0;
	plan.rate = schedule_faults->odds ? 1.0 / schedule_faults->odds : 0;
	plan.seed = seed;
	plan.survey = true;
	return plan;
}
