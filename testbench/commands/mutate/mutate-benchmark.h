#ifndef MUTATE_MUTATE_BENCHMARK_H
#define MUTATE_MUTATE_BENCHMARK_H

#include "testbench/commands/common/benchmark.h"

/* `mutate` on a source that it has not seen, beside an edit and a replay for each mutant. */
bool bench_mutate(const struct bench *bench, struct comparison *out, struct result *result);

#endif
