/* The simulated pass of a stress run: each vector once, and the first few of the other requests. */
#ifndef STRESS_SIM_SAMPLE_H
#define STRESS_SIM_SAMPLE_H

#include "testbench/commands/stress/probe.h"

/* Before the traffic. A request that shows an error in a kernel is shrunk and saved at once. */
void sim_sample_run(struct source_list *source_list);

/* The settings of a worker that simulates many small requests, in a run that has @p rig. */
struct rig_settings sim_sample_get_settings(const struct rig_settings *rig);

/*
 * Gives @p source what its copy @p sampled has met on the simulator. An error in a kernel is first
 * shrunk and saved, with @p prober.
 */
void sim_sample_take_result(struct source *source, struct source *sampled, struct prober *prober,
			    const struct source_counters *counters);

/* After the traffic: gives each source's result what the simulator found. */
void sim_sample_conclude(struct source_list *source_list);

#endif
