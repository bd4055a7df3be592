/* How fast the schedule stage runs. */
#ifndef SCHEDULE_SCHEDULE_BENCHMARK_H
#define SCHEDULE_SCHEDULE_BENCHMARK_H

#include "testbench/commands/common/benchmark.h"
#include "testbench/commands/verify/verify-options.h"

bool bench_schedule(const struct bench *bench, struct comparison *out, struct result *result);

/* Runs one stage alone. @return its result in @p report, or one that says what went wrong */
struct result *bench_search(struct verify_options options, const char *stage,
			    struct report *report);

/* Moves the trouble and the findings. */
void bench_pass_on(struct result *from, struct result *to);

#endif
