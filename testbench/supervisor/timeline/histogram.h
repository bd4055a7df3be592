#ifndef TIMELINE_HISTOGRAM_H
#define TIMELINE_HISTOGRAM_H

#include "host/latency.h"
#include "testbench/report/report.h"

/* Makes @p latency the report's `histogram`, unless it is empty. */
void histogram_report(const struct latency *latency, struct report *report);

#endif
