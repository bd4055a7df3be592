/* Running a campaign's suspects alone, to pin a crash, a hang or a wrong result on the right
 * vectors. */
#ifndef SUPERVISOR_CRASH_ISOLATE_H
#define SUPERVISOR_CRASH_ISOLATE_H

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
void isolate_crash(struct campaign_state *state, const struct attempt *attempt);

/* A wrong result may come of what ran beside it, and then the vector alone would not show it. */
void isolate_failures(struct campaign_state *state);

#endif
