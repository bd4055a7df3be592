#include "config.h"

#include "testbench/commands/replay/save-actual.h"
#include "testbench/vector/load.h"
#include "testbench/worker/sim-task.h"
#include "testbench/worker/sweep/sweep-run.h"
#include "testbench/worker/task.h"

static void run(struct task_run *task_run)
{
	const struct vector *vector = fixture_get_vector(task_run->fixture);
	const struct replay_options *options = task_run->options;
	struct sweep_context sweep_context = {
		.subject = vector->name,
		.thread = task_run->thread,
		.threads = task_run->threads,
		.round = task_run->round,
		.probe = task_run->probe,
	};
	struct outcome outcome;

	sweep_check(task_run->fixture, &sweep_context, &outcome, &task_run->findings);
	if (options && options->save_actual && !task_run->probe)
		save_actual(options->save_actual, task_run, &outcome);
	if (task_run->round == 0) {
		score_review(vector, &task_run->findings);
		fixture_review_arguments(task_run->fixture, &outcome, &task_run->findings);
	}
	outcome_clear(&outcome, vector);
}

static MESSAGE_TYPE(replay_options, MESSAGE_POINTER(replay_options, save_actual));

const struct task replay_task = {.name = "replay",
				 .options_type = &replay_options_type,
				 .load_flags = LOAD_MAPPED,
				 .run = run,
				 .judges = true,
				 .sim_task = &sim_task};
