/* Counting the schedules in which the scheduler came to one of its limits, for the report. */
#ifndef SCHEDULE_SCHEDULE_LIMITS_H
#define SCHEDULE_SCHEDULE_LIMITS_H

#include "testbench/commands/verify/stage.h"
#include "testbench/protocol/schedule-log.h"

/* It starts zeroed. */
struct limit_counts {
	uint64_t schedules[SCHEDULE_LIMITS];
};

/* @p reached is a log's. */
void limits_count(struct limit_counts *counts, uint32_t reached);

/* Says what each limit has left out. */
void limits_report(const struct limit_counts *counts, struct stage_run *run);

#endif
