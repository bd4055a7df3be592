/* Inside a worker: calls that fail by chance, and what that excuses. */
#ifndef STRESS_RANDOM_FAULTS_H
#define STRESS_RANDOM_FAULTS_H

#include "testbench/commands/stress/request-source.h"
#include "testbench/worker/fault-injector.h"

/* request_source_request(), judged by the fault model if a fault fires meanwhile. @p injector may
 * be NULL. */
void random_faults_request(const struct fault_injector *injector,
			   const struct request_source *request_source,
			   const struct request_source_context *context, struct stimulus_key key,
			   struct response *response);

#endif
