/* What the user asked of the schedule stage. */
#ifndef SCHEDULE_SCHEDULE_OPTIONS_H
#define SCHEDULE_SCHEDULE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct schedule_options {
	uint64_t count;	      /* 0 for no such limit */
	double duration;      /* likewise; with neither, the stage sets itself a budget */
	const char *strategy; /* NULL for the mix */
	const char *save;     /* the folder for failing schedules */
	const char *replay;   /* a saved schedule, or NULL */
	bool in_process;

	/* For benchmarks. */
	unsigned int threads, requests; /* the only shape, and no faults; or 0 */
	bool only_detect;		/* file the first failure as it is */
};

/* The names that `strategy` takes, then NULL. */
const char *schedule_get_strategy_name(size_t index);

#endif
