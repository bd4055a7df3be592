/* The benchmarks of run_driver(). */
#ifndef BENCH_BENCH_DRIVERS_H
#define BENCH_BENCH_DRIVERS_H

#include "testbench/commands/common/benchmark.h"

/*
 * Beside the textbook driver: many small requests, one at a time, and large ones on 1 and 8
 * threads.
 */
bool bench_driver(const struct bench *bench, struct comparison *out, struct result *result);
bool bench_driver_alone(const struct bench *bench, struct comparison *out, struct result *result);
bool bench_driver_large(const struct bench *bench, struct comparison *out, struct result *result);
bool bench_driver_bulk(const struct bench *bench, struct comparison *out, struct result *result);

/* Large requests, beside the bandwidth of memory and of pinned transfers. */
bool bench_driver_memory(const struct bench *bench, struct comparison *out, struct result *result);
bool bench_driver_transfer(const struct bench *bench, struct comparison *out,
			   struct result *result);

/* On very many threads, beside itself on fewer. */
bool bench_driver_crowd(const struct bench *bench, struct comparison *out, struct result *result);

#endif
