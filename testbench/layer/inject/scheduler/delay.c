#include "config.h"

#include "testbench/layer/inject/scheduler/delay.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/inject/scheduler/scheduler-task.h"
#include "util/clock.h"
#include "util/rng.h"

/* Long enough for another thread to get through a small request. */
#define LONGEST_PAUSE_NS 1000000
#define ONE_SITE_IN 5

static struct rng rng;
static unsigned pauses;

void delay_begin(void)
{
	rng.state = schedule.block->plan.seed;
	pauses = 0;
}

/* Pausing everywhere would slow all threads alike, so each schedule has its own few sites. */
void delay_at(uint32_t stack)
{
	struct signal never = {0};

	schedule.block->log.total++;
	if (rng_derive(schedule.block->plan.seed, stack_hash(stack)) % ONE_SITE_IN != 0)
		return;
	if (pauses == SCHEDULE_MAX_PAUSES) {
		schedule_reach_limit(LIMIT_PAUSES);
		return;
	}
	if (rng_below(&rng, 2))
		return;
	pauses++;
	signal_wait(&never, clock_now() + rng_below(&rng, LONGEST_PAUSE_NS));
}
