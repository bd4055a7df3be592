#include "config.h"

#include "testbench/worker/fixture.h"

#include "testbench/worker/argument-review.h"
#include "testbench/worker/execute.h"
#include "testbench/worker/oclgrind-skip.h"
#include "testbench/worker/program-cache.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/symptom.h"

#include <stdlib.h>

struct fixture {
	struct rig *rig;
	const struct vector *vector;
	const struct built **programs; /* one for each device; NULL for a call */
	bool *read_only;
};

static struct fixture *create(struct rig *rig, const struct vector *vector, bool may_stand_in)
{
	struct fixture *fixture = xcalloc(1, sizeof(*fixture));
	struct vector_program program = vector->program;

	program.file = vector->file;
	fixture->rig = rig;
	fixture->vector = vector;
	if (vector->job)
		fixture->programs = xcalloc(rig_count_devices(rig), sizeof(*fixture->programs));
	for (size_t i = 0; vector->job && i < rig_count_devices(rig); i++) {
		rig_take_turn(rig, i);
		fixture->programs[i] = (may_stand_in ? programs_get_for_simulator : programs_get)(
			rig_get_programs(rig), rig_get_device(rig, i), &program);
		rig_end_turn(rig, i);
	}
	rig_take_turn(rig, 0);
	fixture->read_only = arguments_find_read_only(vector, fixture_get_program(fixture));
	rig_end_turn(rig, 0);
	return fixture;
}

struct fixture *fixture_new(struct rig *rig, const struct vector *vector)
{
	return create(rig, vector, false);
}

/* Only PoCL can say whether its build fails, and a sampled launch runs on it. */
struct fixture *fixture_new_to_judge(struct rig *rig, const struct vector *vector)
{
	return create(rig, vector,
		      !vector->any_failure && vector->status >= 0 && !simulation_has_budget());
}

void fixture_free(struct fixture *fixture)
{
	if (!fixture)
		return;
	free(fixture->read_only);
	free(fixture->programs);
	free(fixture);
}

struct rig *fixture_get_rig(const struct fixture *fixture)
{
	return fixture->rig;
}

const struct vector *fixture_get_vector(const struct fixture *fixture)
{
	return fixture->vector;
}

struct clrig_program *fixture_get_program(const struct fixture *fixture)
{
	const struct built *built = fixture->programs ? fixture->programs[0] : NULL;

	return built && built->status == 0 ? built->program : NULL;
}

void fixture_review_arguments(const struct fixture *fixture, const struct outcome *outcome,
			      struct findings *findings)
{
	rig_take_turn(fixture->rig, 0);
	arguments_review(fixture->vector, fixture_get_program(fixture), findings);
	if (outcome)
		arguments_review_outputs(fixture->vector, fixture_get_program(fixture), outcome,
					 findings);
	rig_end_turn(fixture->rig, 0);
}

size_t fixture_count_bytes(const struct fixture *fixture)
{
	return vector_bytes(fixture->vector) + fixture->vector->n_buffers * 2 * GUARD_BYTES;
}

static void run_job(const struct fixture *fixture, const struct built *built,
		    const struct configuration *configuration, struct outcome *outcome)
{
	if (built->status == 0)
		execute_job(fixture->rig, fixture->vector, built->program, configuration, outcome);
	else
		execute_note_failed_build(fixture->vector, built->status, built->program, outcome);
	if (rig_is_oclgrind(fixture->rig, configuration->device))
		oclgrind_check_limits(fixture->vector,
				      rig_get_device(fixture->rig, configuration->device), outcome);
}

static void run(const struct fixture *fixture, const struct built *built,
		const struct configuration *configuration, unsigned char poison,
		struct outcome *outcome)
{
	const struct vector *vector = fixture->vector;

	outcome_init(outcome, vector, poison);
	for (size_t i = 0; i < vector->n_buffers; i++)
		outcome->buffers[i].read_only = fixture->read_only[i];

	rig_take_turn(fixture->rig, configuration->device);
	rig_listen(fixture->rig, configuration->device, configuration->simulation);
	if (vector->faults)
		execute_with_faults(fixture->rig, vector, outcome);
	else if (built)
		run_job(fixture, built, configuration, outcome);
	else
		execute_call(fixture->rig, vector, outcome);
	outcome->simulated =
		rig_collect(fixture->rig, configuration->device, vector, &outcome->diagnostics);
	rig_end_turn(fixture->rig, configuration->device);
}

void fixture_run(const struct fixture *fixture, const struct configuration *configuration,
		 unsigned char poison, struct outcome *outcome)
{
	static const struct configuration usual;
	const struct vector *vector = fixture->vector;

	if (!configuration)
		configuration = &usual;

	const struct built *built = vector->job ? fixture->programs[configuration->device] : NULL;

	run(fixture, built, configuration, poison, outcome);
	/* PoCL has had a say, for which it needs the real program. */
	if (built && built->is_stand_in && (outcome->failure || outcome->simulated.unchecked)) {
		outcome_clear(outcome, vector);
		built = programs_get(rig_get_programs(fixture->rig),
				     rig_get_device(fixture->rig, configuration->device),
				     &vector->program);
		run(fixture, built, configuration, poison, outcome);
	}
}

void fixture_check(const struct fixture *fixture, const struct configuration *configuration,
		   size_t round, struct outcome *outcome, struct findings *findings)
{
	static const unsigned char poisons[] = {POISON_FIRST, POISON_SECOND};
	const struct vector *vector = fixture->vector;
	struct outcome first, second;

	fixture_run(fixture, configuration, poisons[round % 2], &first);
	if (score_needs_second_run(vector, &first)) {
		fixture_run(fixture, configuration, poisons[(round + 1) % 2], &second);
		score_outcome(vector, &first, &second, findings);
		outcome_clear(&second, vector);
	} else {
		score_outcome(vector, &first, NULL, findings);
	}
	if (findings_have_error(findings))
		symptom_check_files();
	findings_merge(findings, &first.diagnostics);
	if (outcome)
		*outcome = first;
	else
		outcome_clear(&first, vector);
}
