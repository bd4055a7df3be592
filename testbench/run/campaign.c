#include "config.h"

#include "testbench/run/campaign.h"

#include "testbench/faults/injector.h"
#include "testbench/run/attempt.h"
#include "testbench/run/batch.h"
#include "testbench/run/conclude.h"
#include "testbench/run/interrupt.h"

#include <stdlib.h>

/* A worker holds a whole batch in memory. */
#define BATCH_MAX_BYTES ((size_t)1 << 30)
/* The second run shows what the first left behind, such as a held lock. */
#define PROBE_RUNS 2
/* Each costs a process. The other failures keep the whole campaign as their rerun command. */
#define MAX_FAILURES_TRIED_ALONE 16
/* Work that takes more than this share of the timeout alone may have run out of time in company. */
#define CROWDED_SHARE 0.25

struct runner {
	const struct campaign *campaign;
	struct report *report;
	struct supervisor *supervisor;
	struct plan plan;
	double timeout;
	bool stopped;
};

/* Runs one vector on one thread, in a process of its own. */
static void try_alone(struct runner *runner, struct item *item, struct attempt *attempt)
{
	*attempt = (struct attempt){
		.campaign = runner->campaign,
		.supervisor = runner->supervisor,
		.items = &item,
		.count = 1,
		.threads = 1,
		.timeout = runner->campaign->settings.timeout,
		.probe_runs = PROBE_RUNS,
	};
	supervisor_refresh(runner->supervisor);
	runner->stopped |= !attempt_run(attempt);
	attempt->items = NULL;
}

/* Gives @p item a copy of the finding, and runs it no more. */
static struct finding *convict(struct item *item, const struct finding *death)
{
	struct finding *finding =
		findings_add(&item->result->findings, death->kind,
			     item->is_call ? BLAME_DRIVER : BLAME_FIRMWARE, "%s", death->message);

	finding->detail = xstrdup(death->detail);
	finding->hint = xstrdup(death->hint);
	finding->where = text_format("%s:%d", item->result->file, item->line);
	item->result->runs++;
	item->result->skipped_runs += item->remaining ? item->remaining - 1 : 0;
	item->remaining = 0;
	item->convicted = true;
	return finding;
}

/* No call can be made without init_driver(), so there is no need to see each of them die. */
static void convict_calls(struct runner *runner, const struct finding *death)
{
	for (size_t i = 0; i < runner->plan.count; i++) {
		struct item *item = &runner->plan.items[i];

		if (item->is_call && item->remaining)
			convict(item, death);
	}
}

static void convict_together(const struct attempt *attempt, const bool *suspect)
{
	for (size_t i = 0; i < attempt->count; i++) {
		if (!suspect[i])
			continue;

		struct finding *finding = convict(attempt->items[i], &attempt->death.items[0]);

		text_append(
			&finding->message,
			attempt->threads > 1
				? "; concurrency-only: no vector in flight does that alone"
				: "; only after earlier runs: the vector does not do that alone");
		if (!attempt->items[i]->is_call)
			finding->blame = BLAME_UNKNOWN;
		attempt->items[i]->needs_company = true;
	}
}

/* Those in flight; or all that ran, if the worker died between runs. Release it with free(). */
static bool *find_suspects(const struct attempt *attempt)
{
	bool *suspect = xcalloc(attempt->count, sizeof(bool)), any = false;

	for (size_t i = 0; i < attempt->count; i++)
		any |= suspect[i] = attempt->in_flight[i] != 0;
	for (size_t i = 0; !any && i < attempt->count; i++)
		suspect[i] =
			!attempt->items[i]->result->skipped && !attempt->items[i]->result->trouble;
	return suspect;
}

/* Pins a worker's death on the right vectors. Each time, some end or the timeout grows. */
static void investigate(struct runner *runner, const struct attempt *attempt)
{
	bool *suspect = find_suspects(attempt), guilty = false;
	double work = 0;

	for (size_t i = 0; i < attempt->count && !runner->stopped; i++) {
		struct attempt alone;

		if (!suspect[i])
			continue;
		try_alone(runner, attempt->items[i], &alone);
		if (alone.death.count && alone.ending.phase == PHASE_DRIVER_INIT)
			convict_calls(runner, &alone.death.items[0]);
		else if (alone.death.count)
			convict(attempt->items[i], &alone.death.items[0]);
		guilty |= alone.death.count != 0;
		work += alone.seconds / PROBE_RUNS * attempt->in_flight[i];
		attempt_clear(&alone);
	}

	bool crowded =
		attempt->ending.kind == ENDING_HANG && work > CROWDED_SHARE * runner->timeout;

	if (!guilty && crowded && !runner->stopped) {
		runner->timeout = 2 * work / CROWDED_SHARE;
		report_note(
			runner->report,
			"runs that share the device need longer than --timeout, so they got %.0f seconds",
			runner->timeout);
	} else if (!guilty && !runner->stopped) {
		convict_together(attempt, suspect);
	}
	free(suspect);
}

/* Fills @p items with the first that have runs left and fit in one batch. @return how many */
static size_t next_batch(const struct plan *plan, struct item **items)
{
	size_t count = 0, bytes = 0;

	for (size_t i = 0; i < plan->count && count < BATCH_MAX_ITEMS; i++) {
		struct item *item = &plan->items[i];

		if (!item->remaining)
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

static void run_batches(struct runner *runner)
{
	struct item **items = xcalloc(BATCH_MAX_ITEMS, sizeof(*items));
	uint64_t planned = count_runs_left(&runner->plan);

	for (size_t count; !runner->stopped && (count = next_batch(&runner->plan, items));) {
		struct attempt attempt = {
			.campaign = runner->campaign,
			.supervisor = runner->supervisor,
			.items = items,
			.count = count,
			.threads = runner->campaign->threads,
			.timeout = runner->timeout,
			.runs_done = planned - count_runs_left(&runner->plan),
			.runs_planned = planned,
		};

		runner->stopped = !attempt_run(&attempt);
		if (attempt.death.count)
			investigate(runner, &attempt);
		attempt_clear(&attempt);
	}
	free(items);
}

/* Whether a failure might owe something to other runs. A job that always fails does not. */
static bool is_in_doubt(const struct item *item)
{
	const struct result *result = item->result;

	if (item->convicted || item->xfail_reason || result->trouble)
		return false;
	for (size_t i = 0; i < result->findings.count; i++) {
		const struct finding *finding = &result->findings.items[i];

		if (finding->severity == SEVERITY_ERROR && result->runs &&
		    (item->is_call || finding->count < result->runs))
			return true;
	}
	return false;
}

static void note_passes_alone(struct result *result, unsigned int threads)
{
	for (size_t i = 0; i < result->findings.count; i++) {
		struct finding *finding = &result->findings.items[i];

		if (finding->severity == SEVERITY_ERROR)
			text_replace(&finding->hint, "the vector passes alone, so look for %s",
				     threads > 1 ? "a race, or state that other runs leave behind"
						 : "state that earlier runs leave behind");
	}
}

/* A wrong result may come of what ran beside it, and then the vector alone would not show it. */
static void try_failures_alone(struct runner *runner)
{
	size_t tried = 0;

	for (size_t i = 0; i < runner->plan.count; i++) {
		struct item *item = &runner->plan.items[i];
		struct attempt alone;

		if (!is_in_doubt(item))
			continue;
		item->needs_company = true;
		if (runner->stopped || ++tried > MAX_FAILURES_TRIED_ALONE)
			continue;
		try_alone(runner, item, &alone);
		if (findings_have_error(&alone.findings))
			item->needs_company = false;
		else if (!runner->stopped && !alone.death.count)
			note_passes_alone(item->result, runner->campaign->threads);
		attempt_clear(&alone);
	}
}

void campaign_run(const struct campaign *campaign, struct report *report)
{
	struct runner runner = {
		.campaign = campaign, .report = report, .timeout = campaign->settings.timeout};
	struct rig_settings settings = campaign->settings;
	struct injector *injector = NULL;

	interrupt_catch();
	plan_make(&runner.plan, campaign, report);
	for (size_t i = 0; i < runner.plan.count; i++)
		runner.plan.items[i].result->planned = runner.plan.items[i].remaining;
	if (runner.plan.has_faults)
		injector = injector_new(&settings, report);
	if (runner.plan.count && (injector || !runner.plan.has_faults))
		runner.supervisor = supervisor_new(&settings, report);
	if (runner.supervisor) {
		char *rerun = conclude_whole_command(campaign, &runner.plan);

		run_batches(&runner);
		if (campaign->task->judges)
			try_failures_alone(&runner);
		supervisor_finish(runner.supervisor, campaign->threads, rerun);
		free(rerun);
	}
	conclude(campaign, &runner.plan, report);
	plan_clear(&runner.plan);
	injector_free(injector);
}
