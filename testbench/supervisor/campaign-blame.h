/* Which vectors of a campaign are to blame for a crash, a hang or a wrong result. */
#ifndef SUPERVISOR_CAMPAIGN_BLAME_H
#define SUPERVISOR_CAMPAIGN_BLAME_H

#include "testbench/supervisor/batch-request.h"

/* A campaign under way. */
struct campaign_state {
	const struct campaign *campaign;
	struct report *report;
	struct supervisor *supervisor;
	struct plan plan;
	double timeout;
	bool stopped;
};

/* After an attempt in which the worker died. Each time, some vectors end or the timeout grows. */
void campaign_blame_crash(struct campaign_state *state, const struct attempt *attempt);

/* A wrong result may come of what ran beside it, and then the vector alone would not show it. */
void campaign_blame_failures(struct campaign_state *state);

#endif
