/* Whole runs of `clrig stress` on a vector with a model. */
#ifndef BENCH_BENCH_STRESS_H
#define BENCH_BENCH_STRESS_H

#include "testbench/commands/common/benchmark.h"

/* A NumPy script in one interpreter, beside the same script with a new one for each request. */
bool bench_stress_model(const struct bench *bench, struct comparison *out, struct result *result);

#endif
