/* How fast outputs are judged. */
#ifndef BENCH_BENCH_SCORING_H
#define BENCH_BENCH_SCORING_H

#include "testbench/commands/common/benchmark.h"

/* Floats that are all a little off, under a tolerance, beside memcmp() of as many equal bytes. */
bool bench_scoring(const struct bench *bench, struct comparison *out, struct result *result);

#endif
