/* What workers note beside findings: times, configurations tried, and what went unchecked. */
#ifndef WORKER_RUN_STATISTICS_H
#define WORKER_RUN_STATISTICS_H

#include "testbench/report/report.h"

/* In a worker, from any thread. @p subject is a vector or a workload. */
void run_statistics_add_time(const char *subject, const char *phase, const char *device,
			     uint64_t nanoseconds);
void run_statistics_add_configuration(const char *name);
void run_statistics_add_unchecked(const char *text);
/* A finding, by its @p key, that the suppressions' line number @p line has matched. */
void run_statistics_add_suppressed(size_t line, const char *key);

/* Hands over what has been noted, and starts again. NULL if there is nothing. */
json_t *run_statistics_take(void);

/* In the supervisor: adds a worker's notes to the object @p total, and reports that. */
void run_statistics_merge(json_t *total, json_t *part);
void run_statistics_report(json_t *total, json_t *devices, struct report *report);

/* Adds the matches to @p suppressions, which may be NULL. */
void run_statistics_count_suppressed(json_t *total, struct suppressions *suppressions);

#endif
