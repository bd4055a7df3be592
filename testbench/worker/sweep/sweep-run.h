/* Checking a vector in each way that the rig's settings ask for. */
#ifndef SWEEP_SWEEP_RUN_H
#define SWEEP_SWEEP_RUN_H

#include "testbench/worker/fixture.h"

/* The circumstances of one run. */
struct sweep_context {
	const char *subject; /* under which its times are listed */
	unsigned int thread, threads;
	size_t round;
	bool sample; /* one case of the sweep will do, since many requests follow */
	bool probe;  /* it is alone in its process, looking for a culprit: nothing is logged */
};

/*
 * fixture_check() in the usual way, whose outcome goes to @p outcome unless that is NULL. If that
 * passes: also along the sweeps, on this thread's sub-device, and on the second device. A finding
 * from one of those names its configuration.
 */
void sweep_check(const struct fixture *fixture, const struct sweep_context *sweep_context,
		 struct outcome *outcome, struct findings *findings);

#endif
