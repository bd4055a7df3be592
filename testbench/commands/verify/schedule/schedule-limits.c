#include "config.h"

#include "testbench/commands/verify/schedule/schedule-limits.h"

static const struct {
	const char *before;
	int number;
	const char *after;
} phrases[SCHEDULE_LIMITS] = {
	[LIMIT_SWITCHES] = {"other orders of threads after the first", SCHEDULE_MAX_SWITCHES,
			    "forced switches"},
	[LIMIT_STALL] = {"other orders of threads after", SCHEDULE_STALL_MOVES,
			 "calls in a row in which no request, thread or command ends"},
	[LIMIT_NESTINGS] = {"the order of locks after the first", SCHEDULE_MAX_NESTINGS,
			    "pairs of nested locks"},
	[LIMIT_CYCLE_LENGTH] = {"cycles of more than", SCHEDULE_MAX_CYCLE, "locks"},
	[LIMIT_DRAIN] = {"what threads do more than", SCHEDULE_DRAIN_MOVES,
			 "calls after the shutdown"},
	[LIMIT_PAUSES] = {"delays after the first", SCHEDULE_MAX_PAUSES, "pauses"},
	[LIMIT_SKIPPED_TIME] =
		{"whether a failed request was right to give up, since the clock leapt by up to", 1,
		 "second, or raced through a long wait"},
};

void limits_count(struct limit_counts *counts, uint32_t reached)
{
	for (unsigned int i = 0; i < SCHEDULE_LIMITS; i++)
		counts->schedules[i] += reached >> i & 1;
}

void limits_report(const struct limit_counts *counts, struct stage_run *run)
{
	for (unsigned int i = 0; i < SCHEDULE_LIMITS; i++) {
		uint64_t count = counts->schedules[i];

		if (count)
			stage_left_out(run, "%s %d %s, in %ju schedule%s", phrases[i].before,
				       phrases[i].number, phrases[i].after, (uintmax_t)count,
				       text_plural(count));
	}
}
