/* Inside a worker: calls that fail by chance, and what that excuses. */
#ifndef STRESS_RANDOM_FAULTS_H
#define STRESS_RANDOM_FAULTS_H

#include "testbench/commands/stress/request-source.h"
#include "testbench/supervisor/fault-environment.h"

/* With a rate of 0 it stays empty, and changes nothing. */
struct random_faults {
	const struct worker_api *layer;
	struct run_control *control;
};

/* False if it takes the layer, and that is not there. */
bool random_faults_init(struct random_faults *random_faults, const struct rig *rig, double rate,
			uint64_t seed);
void random_faults_clear(struct random_faults *random_faults);

void random_faults_arm(const struct random_faults *random_faults, bool armed);

/* request_source_request(), judged by the fault model if a fault fires meanwhile. */
void random_faults_request(const struct random_faults *random_faults,
			   const struct request_source *request_source,
			   const struct request_source_context *context, struct stimulus_key key,
			   struct response *response);

#endif
