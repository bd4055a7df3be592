/* What the hardware allows a driver: each moves the bytes of requests, and does nothing else. */
#ifndef BENCH_DRIVER_LIMITS_H
#define BENCH_DRIVER_LIMITS_H

#include "testbench/commands/common/benchmark.h"

/* As bench_compare(), for a subject whose rate is in MB a second, with requests of @p size. */
typedef bool limit_comparer(const struct bench *bench, const struct side *subject, size_t size,
			    struct comparison *out, struct result *result);

/* Each core adds its part of two arrays into a third. */
limit_comparer compare_with_memory;

/* Two arrays go from pinned memory to the device, while a third comes back on another queue. */
limit_comparer compare_with_transfers;

#endif
