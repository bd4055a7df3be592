/* Which source of traffic is to blame for a worker's crash, hang or exit(). */
#ifndef STRESS_CRASH_BLAME_H
#define STRESS_CRASH_BLAME_H

#include "testbench/commands/stress/probe.h"
#include "testbench/commands/stress/traffic-request.h"

/*
 * Moves the request's `crash` finding to a source. If none can be found, it gets a
 * result of its own.
 */
void crash_blame_assign(struct prober *prober, struct source_list *source_list,
			struct traffic_request *traffic_request);

#endif
