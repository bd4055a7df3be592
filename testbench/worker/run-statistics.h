/* What workers note beside findings: times, configurations tried, and what went unchecked. */
#ifndef WORKER_RUN_STATISTICS_H
#define WORKER_RUN_STATISTICS_H

#include "testbench/report/report.h"

/* In a worker, from any thread. @p subject is a vector or a workload. */
void logbook_add_time(const char *subject, const char *phase, const char *device,
		      uint64_t nanoseconds);
void logbook_add_configuration(const char *name);
void logbook_add_unchecked(const char *text);

/* Hands over what has been noted, and starts again. NULL if there is nothing. */
json_t *logbook_take(void);

/* In the supervisor: adds a worker's notes to the object @p total, and reports that. */
void logbook_merge(json_t *total, json_t *part);
void logbook_report(json_t *total, json_t *devices, struct report *report);

#endif
