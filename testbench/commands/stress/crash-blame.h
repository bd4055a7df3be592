/* Pinning a worker's crash, hang or exit() on the request that caused it. */
#ifndef STRESS_CRASH_BLAME_H
#define STRESS_CRASH_BLAME_H

#include "testbench/commands/stress/probe.h"
#include "testbench/commands/stress/traffic-request.h"

/*
 * Moves the leg's death to a source of the roster. If none can be found, it gets a result of its
 * own.
 */
void inquest_hold(struct prober *prober, struct roster *roster, struct leg *leg);

#endif
