/* A worker's side of the simulator, which is in the layer: its sessions, and their findings. */
#ifndef WORKER_SIMULATION_H
#define WORKER_SIMULATION_H

#include "testbench/protocol/worker-api.h"
#include "testbench/scoreboard/outcome.h"
#include "testbench/worker/worker-shm.h"

/*
 * Once, before any thread starts. @p layer may be NULL. @p host_file names the firmware or the
 * harness, or is NULL. A builder's launches are a warm-up.
 * @return whether the layer has the simulator
 */
bool simulation_open(struct worker_api *layer, struct worker_shm *worker_shm, const char *host_file,
		     bool is_warm_up);

/* Whether this worker's device is the simulator and no other. */
bool simulation_runs_everything(void);
bool simulation_has_budget(void);

/* Those of the command line. The layer must have the simulator. */
struct sim_settings simulation_get_settings(void);

/* Around a build on this thread, whose binary may come from a cache. NULL ends it. */
void simulation_describe_builds(const struct vector_program *program);

/*
 * From now on this thread's launches are simulated. NULL takes the settings of the command line.
 * Under `verify`, which reads the layer's journal itself, this and the rest do nothing.
 */
void simulation_begin(const struct sim_settings *settings);

/* For each session that this thread begins from now on. It is copied, and NULL is none. */
void simulation_set_feedback(const struct sim_feedback *feedback);

/*
 * Likewise, but it is not copied. With @p is_for_driver, which one thread at a time may give, it
 * also applies to the launches of a driver's own threads.
 */
void simulation_set_mutation(struct sim_mutation *mutation, bool is_for_driver);

/* Where a mutant is, by the @p stack that it was listed with; or NULL. */
const struct site *simulation_locate(const struct vector *vector, uint32_t stack);

/*
 * Says that @p data is about to be given as a vector's buffer, and will get it back at the end.
 * Without contents of its own it holds a pattern, which counts as never written.
 */
void simulation_note_buffer(const struct vector *vector, size_t buffer, const void *data);

/* The same for where an expectation after a step is read to. */
void simulation_note_snapshot(const struct vector *vector, size_t expectation, const void *data);

/*
 * Merges its findings into @p findings, with any that a driver's own threads have caused meanwhile.
 * @p vector is the one that ran, or NULL.
 */
struct sim_counts simulation_end(const struct vector *vector, struct findings *findings);

#endif
