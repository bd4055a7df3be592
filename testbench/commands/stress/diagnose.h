/* Finding out what a failure needs, and leaving the user a small vector that shows it. */
#ifndef STRESS_DIAGNOSE_H
#define STRESS_DIAGNOSE_H

#include "testbench/commands/stress/probe.h"

/*
 * Gives the source's first error a verdict and a rerun command, and its result a "failure" fact.
 * The source has a culprit, and @p requests is how many it has served.
 */
void diagnose(struct prober *prober, struct source *source, uint64_t requests);

/* Whether the request fails among others of its source, on the run's threads. */
bool diagnose_fails_among_others(struct prober *prober, const struct source *source,
				 struct stimulus_key key);

#endif
