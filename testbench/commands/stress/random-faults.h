/* Inside a worker: calls that fail by chance, and what that excuses. */
#ifndef STRESS_RANDOM_FAULTS_H
#define STRESS_RANDOM_FAULTS_H

#include "testbench/commands/stress/request-source.h"
#include "testbench/supervisor/fault-environment.h"

/* With a rate of 0 it stays empty, and changes nothing. */
struct sabotage {
	const struct faults_control *control;
	struct fault_sheet *sheet;
};

/* False if it takes the layer, and that is not there. */
bool sabotage_init(struct sabotage *sabotage, const struct rig *rig, double rate, uint64_t seed);
void sabotage_clear(struct sabotage *sabotage);

void sabotage_arm(const struct sabotage *sabotage, bool armed);

/* feed_request(), judged by the fault model if a fault fires meanwhile. */
void sabotage_request(const struct sabotage *sabotage, const struct feed *feed,
		      const struct feed_context *context, struct stimulus_key key,
		      struct response *response);

#endif
