/* How soon each way of searching finds a defect. */
#ifndef BENCH_BENCH_DETECTION_H
#define BENCH_BENCH_DETECTION_H

#include "testbench/commands/bench/bench.h"

#define DETECTION_SEEDS 5
#define DETECTION_LIMIT 500

struct detection {
	const char *folder; /* of drivers */
	const char *column; /* the only one; or NULL for all */
	uint64_t seeds, limit;
};

/* The strategies, then the races stage, then NULL. */
const char *detection_get_column(size_t index);

void bench_detection(const struct bench_settings *settings, const struct detection *detection,
		     struct report *report);

#endif
