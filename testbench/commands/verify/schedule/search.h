/* Running schedules until one fails. */
#ifndef SCHEDULE_SEARCH_H
#define SCHEDULE_SEARCH_H

#include "testbench/commands/verify/schedule/schedule-runner.h"

/*
 * Reports what it finds, and what it has covered. @p budget is in the runner's cost, for
 * all shards together, and holds unless the user has set a count or a duration.
 */
void search_schedules(struct schedule_runner *runner, uint64_t budget);

/* For the report: the first failure took @p count schedules, from the time @p started. */
void search_note_failure(struct stage_run *run, uint64_t count, uint64_t started);

#endif
