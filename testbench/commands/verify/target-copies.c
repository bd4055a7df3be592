#include "config.h"

#include "testbench/commands/verify/target-copies.h"

#include "testbench/commands/verify/target-kind.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/supervisor/timeline/timeline.h"
#include "util/cores.h"

#include <math.h>
#include <stdlib.h>

/* A copy is worth making for this many times its own cost in work. */
#define PAYBACK 2

struct copy {
	struct target *target;	  /* NULL once it has failed */
	struct report *report;	  /* of its own, since its trouble need not be the run's */
	struct scenario scenario; /* it has no ticket while the copy is idle */
	bool has_ended;
	struct run_result run_result; /* once it has */
};

struct target_copies {
	struct copy *items;
	size_t count;
	uint64_t tickets;
};

static void close_copy(struct target *target, struct copy *copy)
{
	if (!copy->target)
		return;
	target_close(copy->target);
	report_copy_unchecked(target->report, copy->report);
	copy->target = NULL;
	copy->scenario.ticket = 0;
}

static void make_idle(struct copy *copy)
{
	if (copy->scenario.ticket && !copy->has_ended)
		copy->target->kind->cancel(copy->target);
	run_result_clear(&copy->run_result);
	copy->scenario.ticket = 0;
	copy->has_ended = false;
}

/* The scenario of a copy that fails goes to the original, which then reports the cause. */
static void await(struct target *target, struct copy *copy)
{
	struct target *runner = copy->target;

	if (!copy->scenario.ticket || copy->has_ended)
		return;
	copy->has_ended = runner->kind->run(runner, &copy->scenario, &copy->run_result);
	if (copy->has_ended)
		return;
	run_result_clear(&copy->run_result);
	close_copy(target, copy);
}

bool target_run_ahead(struct target *target, struct scenario *scenario)
{
	for (size_t i = 0; target->copies && i < target->copies->count; i++) {
		struct copy *copy = &target->copies->items[i];

		if (!copy->target || copy->scenario.ticket)
			continue;
		copy->target->scenarios++;
		if (!copy->target->kind->start(copy->target, scenario)) {
			close_copy(target, copy);
			continue;
		}
		scenario->ticket = ++target->copies->tickets;
		copy->scenario = *scenario;
		copy->scenario.layer = (struct layer_plan){0}; /* it was only borrowed */
		return true;
	}
	return false;
}

bool target_take_from_copy(struct target *target, const struct scenario *scenario,
			   struct run_result *run_result)
{
	struct target_copies *copies = target_has_failed(target) ? NULL : target->copies;
	bool shares_folder = !target_can(target, TARGET_RUNS_IN_PARALLEL);
	struct copy *holder = NULL;

	for (size_t i = 0; copies && scenario->ticket && i < copies->count; i++) {
		struct copy *copy = &copies->items[i];

		if (copy->scenario.ticket == scenario->ticket)
			holder = copy;
		else if (copy->scenario.ticket < scenario->ticket)
			make_idle(copy);
	}
	if (holder)
		await(target, holder);
	if (holder && holder->target && holder->has_ended) {
		*run_result = holder->run_result;
		run_result->control = &holder->target->control->run;
		run_result->had_company = shares_folder;
		holder->run_result = (struct run_result){0};
		make_idle(holder);
		return true;
	}
	for (size_t i = 0; copies && shares_folder && i < copies->count; i++)
		await(target, &copies->items[i]);
	return false;
}

void target_close_copies(struct target *target)
{
	struct target_copies *copies = target->copies;

	if (!copies)
		return;
	for (size_t i = 0; i < copies->count; i++) {
		make_idle(&copies->items[i]);
		close_copy(target, &copies->items[i]);
		report_free(copies->items[i].report);
	}
	free(copies->items);
	free(copies);
	target->copies = NULL;
}

/* They may want the same file or port, or more of the device's memory than it has. */
static bool pass_side_by_side(struct target *target, struct scenario trial)
{
	struct target_copies *copies = target->copies;
	bool passed = true;

	while (target_run_ahead(target, &trial))
		;
	for (size_t i = 0; i < copies->count; i++) {
		struct copy *copy = &copies->items[i];

		if (passed)
			await(target, copy);
		passed = passed && copy->has_ended && run_result_is_right(&copy->run_result);
		make_idle(copy);
	}
	return passed;
}

unsigned int target_count_copies(const struct target *target, double seconds)
{
	const struct verify_options *options = target->options;
	unsigned int cores = cores_count();
	/* One more keeps the cores busy while the oldest scenario is waited for. */
	unsigned int jobs = options->jobs ? options->jobs : cores + (cores > 1);

	/* Each of these has one channel: for output, for complaints, or for a worker's timeline. */
	if (options->settings.show_output || target->is_on_oclgrind ||
	    simulator_is_debugged(&options->settings) || (timeline_is_on() && !options->program))
		return 0;
	if (!options->jobs)
		jobs = (unsigned int)fmin(jobs, seconds / (PAYBACK * target->kind->copy_seconds));
	return jobs < 2 ? 0 : jobs;
}

bool target_open_copies(struct target *target, unsigned int count, const struct scenario *trial)
{
	if (target_has_failed(target))
		return false;
	target->copies = xcalloc(1, sizeof(*target->copies));
	for (unsigned int i = 0; i < count; i++) {
		struct copy *copy = PUSH(target->copies->items, target->copies->count);

		copy->report = report_new("verify", target->options->seed, false);
		copy->target = target_copy(target, copy->report);
	}
	if (target_can(target, TARGET_RUNS_IN_PARALLEL) || pass_side_by_side(target, *trial))
		return true;
	target_close_copies(target);
	if (!target_check_deadline(target) && !target_has_failed(target))
		report_note(
			target->report,
			"scenarios ran one at a time, since %u copies of the target do not pass side by side",
			count);
	return false;
}
