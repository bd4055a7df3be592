/* Running benchmarks, and reporting their figures. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "testbench/commands/common/benchmark.h"

/* Runs the benchmarks in the NULL-terminated list, and reports each. */
void bench_run(const struct bench_settings *settings, const struct benchmark *const *chosen,
	       struct report *report);

#endif
