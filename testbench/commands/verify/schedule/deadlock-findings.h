/* Findings about threads that cannot go on, or might not. */
#ifndef SCHEDULE_DEADLOCK_FINDINGS_H
#define SCHEDULE_DEADLOCK_FINDINGS_H

#include "testbench/commands/verify/schedule/task-names.h"
#include "testbench/finding/finding.h"

/* Adds the `deadlock`, `lost-wakeup` or `livelock` that ended a schedule, as yet without lines. */
void deadlock_add_finding(const struct schedule_log *log, struct findings *findings);

/* Gives that finding its line, and says who waits for what. */
void deadlock_explain(const struct schedule_log *log, struct task_names *task_names,
		      struct finding *finding);

/* Adds the `lock-order` warning for the log's cycle. */
void deadlock_add_cycle(const struct schedule_log *log, struct task_names *task_names,
			struct findings *findings);

#endif
