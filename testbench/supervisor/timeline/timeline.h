/*
 * Recording what the workers and the layer do, for the page and the trace. There is one recording
 * in a process. Until timeline_start(), the other functions do nothing.
 */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include "testbench/report/report.h"

/* Processes that start from now on are recorded. @return -1 with errno set on failure. */
int timeline_start(void);

/* Whether workers should run under the layer, which sees their calls and queues. */
bool timeline_is_on(void);

/* Forgets what has been recorded, and keeps less from now on: a run has many scenarios. */
void timeline_begin_scenario(uint64_t id);

/* What the process @p pid, or each if that is 0, was in the middle of has failed. */
void timeline_note_crash(int pid);

/* Keeps the search for a failure's cause off the timeline. */
void timeline_stop_if_failed(void);

/*
 * What has been recorded, as docs/page.md describes it; NULL if nothing. Lines come from the
 * folder @p journals, unless that is NULL. Only with @p marked does it say what failed.
 */
json_t *timeline_take(const char *journals, bool marked);

/* Gives a finding what has been recorded, if that is the scenario @p id. Only so many get one. */
void timeline_attach(struct finding *finding, uint64_t id, const char *journals);

/* Makes what has been recorded the timeline of the whole run, and adds the latency histogram. */
void timeline_report(struct report *report, const char *journals);

#endif
