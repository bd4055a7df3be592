/* What `clrig bench` can measure. A benchmark of another verb lies in that verb's folder. */
#ifndef COMMANDS_BENCHMARKS_H
#define COMMANDS_BENCHMARKS_H

#include "testbench/commands/common/benchmark.h"

/* Each ends with a zeroed entry. To add a benchmark, add its line in benchmarks.c. */
extern const struct benchmark benchmarks[];
extern const struct benchmark long_benchmarks[]; /* which run only when they are named */

/* --defects: how soon each way of searching, in `verify`, finds a defect. */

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
