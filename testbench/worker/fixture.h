/* A vector that is ready to run on a rig: its program is built, or has failed to. */
#ifndef WORKER_FIXTURE_H
#define WORKER_FIXTURE_H

#include "testbench/scoreboard/score.h"
#include "testbench/worker/rig.h"

struct fixture;

/* One of the legal ways to run a job. Zeroed, it is the usual way. */
struct configuration {
	size_t device; /* the rig's index */
	enum clrig_queue_mode queue;
	enum clrig_memory_mode memory;
	const size_t (*local)[3]; /* a work-group size for each step; NULL for the vector's own */
	bool profile;
	const struct sim_settings *simulation; /* on the simulator; NULL for the usual ones */
};

/* From any thread. The vector must outlast it, and a call needs the rig's driver to be running. */
struct fixture *fixture_new(struct rig *rig, const struct vector *vector);

/* The same, for a caller that asks the program for no more than its kernels' signatures. */
struct fixture *fixture_new_to_judge(struct rig *rig, const struct vector *vector);
void fixture_free(struct fixture *fixture);

struct rig *fixture_get_rig(const struct fixture *fixture);
const struct vector *fixture_get_vector(const struct fixture *fixture);

/* On device 0. NULL for a call, and after a failed build. */
struct clrig_program *fixture_get_program(const struct fixture *fixture);

/* The size of one run's buffers, with their guards. */
size_t fixture_count_bytes(const struct fixture *fixture);

/* The reviews of argument-review.h, from any thread. Without @p outcome, outputs are not reviewed.
 */
void fixture_review_arguments(const struct fixture *fixture, const struct outcome *outcome,
			      struct findings *findings);

/*
 * Runs the vector once, from any thread. @p configuration may be NULL. Release the outcome with
 * outcome_clear(). A vector with faults must run alone, and leaves the driver shut down.
 */
void fixture_run(const struct fixture *fixture, const struct configuration *configuration,
		 unsigned char poison, struct outcome *outcome);

/*
 * Runs the vector and judges it, with a second run if the poison leaves a doubt. Odd and even
 * rounds start with different poisons. @p outcome, unless NULL, gets the first run's.
 */
void fixture_check(const struct fixture *fixture, const struct configuration *configuration,
		   size_t round, struct outcome *outcome, struct findings *findings);

#endif
