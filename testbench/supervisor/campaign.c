#include "config.h"

#include "testbench/supervisor/campaign.h"

#include "testbench/supervisor/campaign-blame.h"
#include "testbench/supervisor/conclude.h"
#include "testbench/supervisor/sim-pass.h"
#include "testbench/worker/batch.h"
#include "util/interrupt.h"

#include <stdlib.h>
#include <sys/param.h>

/* A worker holds a whole batch in memory. */
#define BATCH_MAX_BYTES ((size_t)1 << 30)
/* For loading ahead. Larger sets have few programs more, and each vector is loaded twice. */
#define AHEAD_MAX_ITEMS 2048
#define AHEAD_MAX_BYTES ((size_t)64 << 20)

/* Whether the simulator has found an error in it, or has given up waiting for it. */
static bool is_suspect(const struct item *item)
{
	return findings_have_error(&item->simulated.findings) ||
	       findings_find_last(&item->simulated.findings, RULE_TIMEOUT);
}

/* Fills @p items with the first that have runs left and fit in one batch. @return how many */
static size_t next_batch(const struct plan *plan, bool suspects, struct item **items)
{
	size_t count = 0, bytes = 0;

	for (size_t i = 0; i < plan->count && count < BATCH_MAX_ITEMS; i++) {
		struct item *item = &plan->items[i];

		if (!item->remaining || is_suspect(item) != suspects)
			continue;
		bytes += item->bytes;
		if (count && bytes > BATCH_MAX_BYTES)
			break;
		items[count++] = item;
	}
	return count;
}

static uint64_t count_runs_left(const struct plan *plan)
{
	uint64_t left = 0;

	for (size_t i = 0; i < plan->count; i++)
		left += plan->items[i].remaining;
	return left;
}

/* Without a race, an unwritten value or an atomic, nothing in a launch is left to chance. */
static void drop_needless_repeats(struct plan *plan)
{
	for (struct item *item = plan->items; item < plan->items + plan->count; item++) {
		const struct simulated *simulated = &item->simulated;

		if (simulated->is_whole && simulated->is_right && !simulated->findings.count &&
		    !item->may_use_atomics && !item->is_call && item->remaining)
			item->result->planned = item->remaining = 1;
	}
}

static void run_batches(struct campaign_state *state, bool suspects, uint64_t planned)
{
	struct item **items = xcalloc(BATCH_MAX_ITEMS, sizeof(*items));

	for (size_t count;
	     !state->stopped && (count = next_batch(&state->plan, suspects, items));) {
		struct attempt attempt = {
			.campaign = state->campaign,
			.supervisor = state->supervisor,
			.items = items,
			.count = count,
			.threads = state->campaign->threads,
			.timeout = state->timeout,
			.runs_done = planned - count_runs_left(&state->plan),
			.runs_planned = planned,
		};

		state->stopped = !attempt_run(&attempt);
		if (attempt.crash.count)
			campaign_blame_crash(state, &attempt);
		attempt_clear(&attempt);
	}
	free(items);
}

/* Meanwhile the device's worker loads the first programs, unless the two would fill the memory. */
static void simulate(struct campaign_state *state, struct report *report)
{
	struct item **items = xcalloc(BATCH_MAX_ITEMS, sizeof(*items));
	struct attempt loading = {.campaign = state->campaign,
				  .supervisor = state->supervisor,
				  .items = items,
				  .threads = 1,
				  .timeout = state->timeout,
				  .only_loads_programs = true};
	size_t count = next_batch(&state->plan, false, items), bytes = 0;

	for (size_t i = 0;
	     i < MIN(count, AHEAD_MAX_ITEMS) && (bytes += items[i]->bytes) <= AHEAD_MAX_BYTES;
	     i++) {
		if (!items[i]->is_call)
			items[loading.count++] = items[i];
	}
	if (loading.count)
		attempt_send(&loading);
	sim_pass_run(state->campaign, &state->plan, NULL, report);
	/* What goes wrong here goes wrong again in the runs, which report it. */
	if (loading.is_sent)
		state->stopped = !attempt_run(&loading);
	attempt_clear(&loading);
	free(items);
}

void campaign_run(const struct campaign *campaign, struct report *report)
{
	struct campaign_state state = {
		.campaign = campaign, .report = report, .timeout = campaign->settings.timeout};
	struct rig_settings settings = campaign->settings;
	struct report *sim_report = campaign->sim_report ?: report;

	interrupt_catch();
	plan_make(&state.plan, campaign, report);
	for (size_t i = 0; i < state.plan.count; i++)
		state.plan.items[i].result->planned = state.plan.items[i].remaining;
	settings.injects_faults = state.plan.has_faults;
	if (state.plan.count)
		state.supervisor = supervisor_new(&settings, report);
	if (state.supervisor) {
		char *rerun = conclude_whole_command(campaign, &state.plan);

		if (campaign->task->sim_task && sim_pass_is_wanted(&settings, sim_report))
			simulate(&state, sim_report);
		if (campaign->repeats_only_doubts)
			drop_needless_repeats(&state.plan);

		uint64_t planned = count_runs_left(&state.plan);

		run_batches(&state, false, planned);
		run_batches(&state, true, planned);
		for (size_t i = 0; i < state.plan.count; i++)
			supervisor_excuse_oclgrind(state.supervisor, state.plan.items[i].result);
		if (campaign->task->judges)
			campaign_blame_failures(&state);
		supervisor_finish(state.supervisor,
				  campaign->threads_are_for_speed ? 0 : campaign->threads, rerun);
		free(rerun);
	}
	sim_pass_conclude(campaign, &state.plan, sim_report);
	conclude(campaign, &state.plan, report);
	plan_clear(&state.plan);
}
