/*
 * One request to the stress service: the traffic from where it stands, until it or a worker ends.
 */
#ifndef STRESS_TRAFFIC_REQUEST_H
#define STRESS_TRAFFIC_REQUEST_H

#include "testbench/commands/stress/source-list.h"
#include "testbench/commands/stress/stress-service.h"

struct traffic_request {
	const struct stress_settings *settings; /* which may differ from the source list's */
	struct source_list *source_list;
	struct supervisor *supervisor;
	/* NULL for a probe, which starts afresh with no source retired. */
	const struct stress_counters *so_far;
	bool searches; /* as in struct stress_request */

	/* Out. Release them with traffic_request_clear(). */
	struct findings failures; /* of a probe; other replies go to the source list */
	struct ending ending;
	struct findings crash; /* one finding, if the worker crashed, exited or hung */
	/* These last until the supervisor's next request. */
	const struct worker_shm *worker_shm;
	const struct stress_counters *counters;
};

/* @return false if no worker could be had. */
bool traffic_request_run(struct traffic_request *traffic_request);
void traffic_request_clear(struct traffic_request *traffic_request);

#endif
