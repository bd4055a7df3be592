#include "config.h"

#include "testbench/commands/replay/save-actual.h"
#include "testbench/vector/load.h"
#include "testbench/worker/sweep/sweep-run.h"
#include "testbench/worker/task.h"

static void run(struct trial *trial)
{
	const struct vector *vector = fixture_get_vector(trial->fixture);
	const struct replay_options *options = trial->options;
	struct sweep_context sweep_context = {
		.subject = vector->name,
		.thread = trial->thread,
		.threads = trial->threads,
		.round = trial->round,
		.probe = trial->probe,
	};
	struct outcome outcome;

	sweep_check(trial->fixture, &sweep_context, &outcome, &trial->findings);
	if (options && options->save_actual && !trial->probe)
		save_actual(options->save_actual, trial, &outcome);
	if (trial->round == 0) {
		score_review(vector, &trial->findings);
		fixture_review_arguments(trial->fixture, &outcome, &trial->findings);
	}
	outcome_clear(&outcome, vector);
}

static MESSAGE_TYPE(replay_options, MESSAGE_POINTER(replay_options, save_actual));

const struct task replay_task = {.name = "replay",
				 .options_type = &replay_options_type,
				 .load_flags = LOAD_MAPPED,
				 .run = run,
				 .judges = true};
