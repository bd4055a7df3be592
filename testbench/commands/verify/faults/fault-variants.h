/* Which faults a point gets. */
#ifndef FAULTS_FAULT_VARIANTS_H
#define FAULTS_FAULT_VARIANTS_H

#include "testbench/commands/verify/faults/fault-sites.h"

enum thoroughness {
	THOROUGH_QUICK,
	THOROUGH_SPARING, /* each run is a process of its own */
	THOROUGH_FULL,
};

/* They take the poisons in turn, so a fault that is to meet each of them is listed that often. */
struct variants {
	struct fault *items;
	size_t count;
};

struct variants_filter {
	enum fault_config_traffic traffic;
	enum thoroughness thoroughness;
	unsigned int n_poisons;
};

/* A busy device and firmware errors, then failures and terminations. Release with free(). */
struct variants variants_of_status_word(const struct point *point, struct variants_filter filter);
struct variants variants_of_call(const struct point *point, struct variants_filter filter);

/* At how many of a point's calls these begin to fail it. */
size_t variants_count_failed_calls(const struct variants *variants);

#endif
