/* Running a worker's launches on the simulator, which is in the layer, and taking its findings. */
#ifndef WORKER_SIMULATION_H
#define WORKER_SIMULATION_H

#include "testbench/protocol/sim-control.h"
#include "testbench/scoreboard/outcome.h"

struct rig;
struct simulation;

/* False if the rig was not set up for it, or the layer did not load. The report says so itself. */
bool simulation_is_available(const struct rig *rig);

enum simulation_scope {
	SIMULATE_THREAD,  /* what this thread enqueues, while others use the real device */
	SIMULATE_PROCESS, /* also what a driver's own threads do; no other request may be in flight
			   */
};

/* @return NULL if the simulator is not available, which the functions below take too */
struct simulation *simulation_begin(struct rig *rig, const struct sim_settings *settings,
				    enum simulation_scope scope);

/* What is uploaded from these bytes counts as never written. */
void simulation_add_unwritten(struct simulation *simulation, const void *start, size_t size);

/*
 * An uninitialised value is reported when it is read into these bytes. Once this has been called,
 * even with a size of 0, it is not reported for any others.
 */
void simulation_add_checked(struct simulation *simulation, const void *start, size_t size);

/*
 * On the thread that began it. Merges its findings into @p findings, and releases it. @p vector
 * names the kernels' files; without one, the rig's firmware or harness does.
 */
struct sim_counts simulation_end(struct simulation *simulation, const struct vector *vector,
				 struct findings *findings);

#endif
