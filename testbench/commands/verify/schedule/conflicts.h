/* The objects that threads contend for in a schedule. STRATEGY_SURW focuses on one of them. */
#ifndef SCHEDULE_CONFLICTS_H
#define SCHEDULE_CONFLICTS_H

#include "testbench/protocol/schedule-log.h"
#include "util/rng.h"

#define MAX_CONFLICTS 24

struct conflicts {
	/* In the order of their first use: where each is used, and how often by whom. */
	struct focus items[MAX_CONFLICTS];
	uint32_t count;
	uint32_t n_threads; /* the most that use any one */
};

void conflicts_find(struct conflicts *conflicts, const struct schedule_log *log);

/* Each by the number of threads that use it. There must be one. */
const struct focus *conflicts_draw(const struct conflicts *conflicts, struct rng *rng);

#endif
