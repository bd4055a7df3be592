/* Cutting a failing reproducer down: its other requests, its threads, its sizes and its values. */
#ifndef STRESS_SHRINK_REQUEST_H
#define STRESS_SHRINK_REQUEST_H

#include "testbench/commands/stress/probe.h"

/*
 * Keeps each cut after which the reproducer still fails with a finding of that @p rule, or with any
 * if it has several threads. It stops after --shrink-time at the latest, and the report says if a
 * limit stopped it. @p flags are for every probe.
 */
void shrink_request(struct prober *prober, struct reproducer *reproducer, enum rule rule,
		    unsigned int flags);

#endif
