/* What capturing costs. The program that is captured is `clrig bench-subject`. */
#ifndef CAPTURE_CAPTURE_BENCHMARK_H
#define CAPTURE_CAPTURE_BENCHMARK_H

#include "testbench/commands/common/benchmark.h"

/* Launches that the selection passes over, beside the same without the layer. */
bool bench_capture_idle(const struct bench *bench, struct comparison *out, struct result *result);

/* Large buffers from the program to vectors on disk, beside plain writes of as many bytes. */
bool bench_capture_write(const struct bench *bench, struct comparison *out, struct result *result);

/* Many small launches, each confirmed, beside the same without confirmation. */
bool bench_capture_small(const struct bench *bench, struct comparison *out, struct result *result);

#endif
