/* The worker's side of the simulated pass (supervisor/sim-pass.h), on a rig that is the simulator.
 */
#ifndef WORKER_SIM_TASK_H
#define WORKER_SIM_TASK_H

#include "testbench/worker/task.h"

/* A run's facts. */
#define SIM_FACT_UNCHECKED "unchecked" /* why its results say nothing */
#define SIM_FACT_WHOLE "whole"	       /* every work-group was checked */
#define SIM_FACT_RIGHT "right"	       /* it gave what is expected */

/*
 * Runs a vector and scores it. Without an error in a kernel, a wrong result is at most a warning:
 * the language leaves open the order of atomics, and how floats are rounded.
 */
extern const struct task sim_task;

/* The same for a vector that is yet to be recorded, which is not scored. */
extern const struct task sim_unrecorded_task;

#endif
