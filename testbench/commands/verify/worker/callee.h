/* The library that a worker calls: a three-call driver or a harness. */
#ifndef WORKER_CALLEE_H
#define WORKER_CALLEE_H

#include "testbench/commands/verify/scenario-shm.h"
#include "testbench/worker/rig.h"

/* One scenario, in the worker. */
struct play {
	struct rig *rig;
	struct worker_shm *worker_shm;
	struct scenario_shm *shared;
	struct scenario scenario;
	size_t n_steps; /* of shared->steps */
	const char *library;
	const struct callee *callee;
};

/* Each call into the library lies between play_enter() and play_leave(). */
struct callee {
	/* Before anything is armed. @return false, with a finding, if the scenario cannot be
	 * judged. */
	bool (*prepare)(struct play *play, struct findings *findings);
	/* @return -1 if the library is not one of this kind */
	int (*load)(struct play *play, char **error);
	/* Sets the step's answer and status. Requests come from many threads. */
	void (*take_step)(struct play *play, struct step *step, struct findings *findings);
	/* Nothing of the library's is still at work. It may be NULL, as may the others below. */
	void (*unload)(void);
	void (*release)(void);
};

extern const struct callee driver_callee, harness_callee;

/* @p limit bounds the launches and failed calls that may go by with no call returning; or is 0. */
void play_enter(const struct moment *moment, uint64_t limit);
void play_leave(const struct moment *moment);

/* For a step that went wrong, on its thread: notes where the library was last. */
void play_note_sites(const void *entry);

#endif
