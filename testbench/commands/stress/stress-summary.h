/* The figures of a stress run: throughput, latency, fairness, memory and coverage. */
#ifndef STRESS_STRESS_SUMMARY_H
#define STRESS_STRESS_SUMMARY_H

#include "testbench/commands/stress/source-list.h"

void stress_summary_report(const struct source_list *source_list,
			   const struct stress_counters *counters, struct report *report);

#endif
