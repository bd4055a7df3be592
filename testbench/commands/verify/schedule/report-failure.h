/* From a schedule that failed to a finding that can be trusted, read and replayed. */
#ifndef SCHEDULE_REPORT_FAILURE_H
#define SCHEDULE_REPORT_FAILURE_H

#include "testbench/commands/verify/schedule/schedule-runner.h"

/* It replays every saved schedule, whichever stage found it. */
extern const struct stage schedule_stage;

/*
 * Confirms the failure of the last schedule, shrinks it, saves it and reports it. @return false if
 * a fresh process does not show it: the runner then has that process's schedule.
 */
bool failure_confirm_and_report(struct schedule_runner *runner, const struct schedule *schedule);

/*
 * For a failure that another stage has met by luck: saves the last schedule as it is, if a fresh
 * process confirms it, so that the finding gets a `rerun` that repeats.
 */
void failure_save_known(struct schedule_runner *runner, const struct schedule *schedule);

/*
 * Reports the last schedule, which was a replay, with its interleaving. @p path is its file, or
 * NULL.
 */
void failure_report(struct schedule_runner *runner, const struct schedule *schedule,
		    const char *path);

/* For a @p failure that did happen, but whose schedule does not make it happen again. */
void failure_report_unconfirmed(struct schedule_runner *runner, const struct schedule *schedule,
				const struct finding *failure, enum severity severity,
				const char *rerun_options);

#endif
