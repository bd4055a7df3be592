#include "config.h"

#include "testbench/commands/replay/save-actual.h"
#include "testbench/vector/load.h"
#include "testbench/worker/sweep/sweep-run.h"
#include "testbench/worker/task.h"

#include <stdlib.h>

static void run(struct trial *trial)
{
	const struct vector *vector = fixture_get_vector(trial->fixture);
	char *folder = json_path_value(json_object_get(trial->parameters, "save_actual"));
	struct occasion occasion = {
		.subject = vector->name,
		.thread = trial->thread,
		.threads = trial->threads,
		.round = trial->round,
		.probe = trial->probe,
	};
	struct outcome outcome;

	ways_check(trial->fixture, &occasion, &outcome, &trial->findings);
	if (folder && !trial->probe)
		save_actual(folder, trial, &outcome);
	if (trial->round == 0) {
		score_review(vector, &trial->findings);
		fixture_review_arguments(trial->fixture, &outcome, &trial->findings);
	}
	outcome_clear(&outcome, vector);
	free(folder);
}

const struct task replay_task = {
	.name = "replay", .load_flags = LOAD_MAPPED, .run = run, .judges = true};
