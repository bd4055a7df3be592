/* Stage 5: does it work in every order in which its threads, commands and callbacks can run? */
#include "config.h"

#include "testbench/commands/verify/schedule/replay-schedule.h"
#include "testbench/commands/verify/schedule/report-failure.h"
#include "testbench/commands/verify/schedule/search.h"
#include "testbench/finding/finding-set.h"

/* In the runner's cost. */
#define BUDGET 2000
#define SHORT_BUDGET 200
/* Once the verdict is in, only a second defect is left to find. */
#define BUDGET_AFTER_ERROR 500

static uint64_t choose_budget(struct stage_run *run)
{
	const struct schedule_options *options = &run->options->schedule;

	if (run->options->quick)
		return SHORT_BUDGET;
	if (options->count || options->duration > 0 || !finding_set_has_error(run->finding_set))
		return BUDGET;
	stage_left_out(run, "three quarters of its budget, since an earlier stage has failed");
	return BUDGET_AFTER_ERROR;
}

static void run_schedule(struct stage_run *run)
{
	struct schedule_runner *runner = runner_new(run);

	if (run->options->schedule.replay)
		replay_saved(runner);
	else
		search_schedules(runner, choose_budget(run));
	runner_free(runner);
}

const struct stage schedule_stage = {
	.name = "schedule", .run = run_schedule, .weight = 5, .replays = true, .splits = true};
