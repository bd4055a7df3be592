/* From a schedule that failed to a finding that can be trusted, read and replayed. */
#ifndef SCHEDULE_REPORT_FAILURE_H
#define SCHEDULE_REPORT_FAILURE_H

#include "testbench/commands/verify/schedule/schedule-run.h"

/* It replays every saved schedule, whichever stage found it. */
extern const struct stage schedule_stage;

/*
 * Confirms the failure of the last trial, shrinks it, saves it and files it. @return false if a
 * fresh process does not show it: the table then has that process's trial.
 */
bool accuse_pursue(struct table *table, const struct trial *trial);

/* Files the last trial, which was a replay, with its interleaving. @p path is its file, or NULL. */
void accuse_file(struct table *table, const struct trial *trial, const char *path);

/* For a @p failure that did happen, but whose schedule does not make it happen again. */
void accuse_file_unconfirmed(struct table *table, const struct trial *trial,
			     const struct finding *failure, enum severity severity,
			     const char *rerun_options);

#endif
