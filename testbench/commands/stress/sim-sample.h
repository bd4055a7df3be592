/* The simulated pass of a stress run: each vector once, and the first few of the other requests. */
#ifndef STRESS_SIM_SAMPLE_H
#define STRESS_SIM_SAMPLE_H

#include "testbench/commands/stress/source-list.h"

/* Before the traffic. A request that shows an error in a kernel is shrunk and saved at once. */
void sim_sample_run(struct source_list *source_list);

/* After the traffic: gives each source's result what the simulator found. */
void sim_sample_conclude(struct source_list *source_list);

#endif
