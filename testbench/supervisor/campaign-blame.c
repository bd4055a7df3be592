#include "config.h"

#include "testbench/supervisor/campaign-blame.h"

#include "testbench/finding/kernel-findings.h"
#include "testbench/supervisor/crash-isolate.h"
#include "testbench/supervisor/hang-budget.h"

#include <math.h>
#include <stdlib.h>

/* The second run shows what the first left behind, such as a held lock. */
#define PROBE_RUNS 2
/* Each costs a process. The other failures keep the whole campaign as their rerun command. */
#define MAX_FAILURES_TRIED_ALONE 16
/* Work that takes this share of the timeout alone may have run out of time among others. */
#define SHARED_DEVICE_SHARE 0.25
/* A run that hung with nothing beside it is tried alone only to see if it needs earlier runs. */
#define LONE_HANG_SHARE 0.125
#define LONE_HANG_LEAST_SECONDS 0.25

/* A worker's death, while its cause is sought. */
struct crash {
	struct campaign_state *state;
	const struct attempt *attempt;
	struct suspect *suspects; /* one for each vector */
	size_t count;
	bool has_culprit;
	double work; /* the seconds that the runs in flight need alone */
};

/* Runs one vector on one thread, in a process of its own. */
static void try_alone(struct campaign_state *state, struct item *item, double timeout,
		      struct attempt *attempt)
{
	*attempt = (struct attempt){
		.campaign = state->campaign,
		.supervisor = state->supervisor,
		.items = &item,
		.count = 1,
		.threads = 1,
		.timeout = timeout,
		.probe_runs = PROBE_RUNS,
	};
	supervisor_refresh(state->supervisor);
	state->stopped |= !attempt_run(attempt);
	attempt->items = NULL;
}

/* Gives @p item a copy of the finding, and runs it no more. */
static struct finding *blame_item(struct item *item, const struct finding *crash)
{
	struct finding *finding = findings_append_blamed(
		&item->result->findings, crash->rule, item->is_call ? BLAME_DRIVER : BLAME_FIRMWARE,
		"%s", crash->message);

	finding->detail = xstrdup(crash->detail);
	finding->hint = xstrdup(crash->hint);
	finding->where = text_format("%s:%d", item->result->file, item->line);
	item->result->runs++;
	item->result->skipped_runs += item->remaining ? item->remaining - 1 : 0;
	item->remaining = 0;
	item->has_crashed = true;
	if (item->xfail_reason)
		hang_budget_reset();
	return finding;
}

/* After a wait that was too short to prove anything. */
static void skip(struct item *item, double seconds)
{
	text_replace(
		&item->result->skipped,
		"it did not finish in the %g seconds that other hangs had left; run it again without them",
		seconds);
	item->remaining = 0;
}

static bool was_cut_short(const struct campaign_state *state, const struct attempt *attempt)
{
	return attempt->ending.kind == ENDING_HANG &&
	       attempt->ending.seconds < state->campaign->settings.timeout;
}

/* No call can be made without init_driver(), so there is no need to see each of them die. */
static void end_calls(struct campaign_state *state, const struct attempt *attempt)
{
	for (size_t i = 0; i < state->plan.count; i++) {
		struct item *item = &state->plan.items[i];

		if (!item->is_call || !item->remaining)
			continue;
		if (was_cut_short(state, attempt))
			skip(item, attempt->ending.seconds);
		else
			blame_item(item, &attempt->crash.items[0]);
	}
}

static void blame_together(const struct crash *crash)
{
	const struct attempt *attempt = crash->attempt;

	for (size_t i = 0; i < crash->count; i++) {
		struct item *item = attempt->items[crash->suspects[i].item];
		struct finding *finding = blame_item(item, &attempt->crash.items[0]);

		text_append(
			&finding->message,
			attempt->threads > 1
				? "; concurrency-only: no vector in flight does that alone"
				: "; only after earlier runs: the vector does not do that alone");
		if (!item->is_call)
			finding->blame = BLAME_UNKNOWN;
		item->needs_other_runs = true;
	}
}

/*
 * Those in flight; or all that ran, if the worker died between runs. Those that the device was at
 * come last, so that those which only waited get the longest waits.
 */
static void find_suspects(struct crash *crash)
{
	const struct attempt *attempt = crash->attempt;
	bool any_in_flight = false;

	for (size_t i = 0; i < attempt->count; i++)
		any_in_flight |= attempt->in_flight[i] != 0;
	for (int running = 0; running <= 1; running++) {
		for (size_t i = 0; i < attempt->count; i++) {
			const struct result *result = attempt->items[i]->result;

			if (attempt->was_running[i] == running &&
			    (any_in_flight ? attempt->in_flight[i]
					   : !result->skipped && !result->trouble))
				*PUSH(crash->suspects, crash->count) = (struct suspect){.item = i};
		}
	}
}

static bool is_lone_hang(const struct campaign_state *state, const struct attempt *attempt)
{
	unsigned int in_flight = 0;

	for (size_t i = 0; i < attempt->count; i++)
		in_flight += attempt->in_flight[i];
	return in_flight == 1 && attempt->ending.kind == ENDING_HANG &&
	       !was_cut_short(state, attempt);
}

static bool dies_alone(struct crash *crash, size_t index)
{
	struct campaign_state *state = crash->state;
	const struct attempt *attempt = crash->attempt;
	struct item *item = attempt->items[index];
	double timeout = state->campaign->settings.timeout;
	bool is_lone = is_lone_hang(state, attempt);
	struct attempt alone;

	/* Nothing else runs during a build or a driver's start, so a second wait is no use. */
	if (is_lone && attempt->ending.phase != PHASE_RUN) {
		blame_item(item, &attempt->crash.items[0]);
		return true;
	}
	if (is_lone)
		timeout = fmin(timeout, fmax(LONE_HANG_SHARE * timeout, LONE_HANG_LEAST_SECONDS));
	try_alone(state, item, timeout, &alone);

	bool dies = alone.crash.count != 0;

	if (dies && phase_starts_driver(alone.ending.phase) && !is_lone)
		end_calls(state, &alone);
	else if (dies && !was_cut_short(state, &alone))
		blame_item(item, &alone.crash.items[0]);
	else if (dies && is_lone)
		blame_item(item, &attempt->crash.items[0]);
	else if (dies && item->timed_out)
		text_append(&blame_item(item, &alone.crash.items[0])->message,
			    ", alone, after %g seconds among other runs", state->timeout);
	else if (dies)
		skip(item, alone.ending.seconds);
	crash->work += alone.seconds / PROBE_RUNS * attempt->in_flight[index];
	attempt_clear(&alone);
	return dies;
}

static enum probe_result try_suspect(const struct suspect *suspect, void *context)
{
	struct crash *crash = context;
	const struct item *item = crash->attempt->items[suspect->item];

	if (crash->state->stopped ||
	    (crash->has_culprit && hang_budget_is_spent(crash->state->timeout)))
		return PROBE_NO_MORE;
	if (item->has_crashed || item->result->skipped || !dies_alone(crash, suspect->item))
		return PROBE_SURVIVED;
	crash->has_culprit = true;
	return PROBE_DIED;
}

/* Each suspect has finished alone. */
static void blame_concurrency(const struct crash *crash)
{
	struct campaign_state *state = crash->state;
	const struct attempt *attempt = crash->attempt;

	if (was_cut_short(state, attempt)) {
		for (size_t i = 0; i < crash->count; i++)
			skip(attempt->items[crash->suspects[i].item], attempt->ending.seconds);
	} else if (attempt->ending.kind == ENDING_HANG &&
		   crash->work > SHARED_DEVICE_SHARE * state->timeout) {
		state->timeout = 2 * crash->work / SHARED_DEVICE_SHARE;
		hang_budget_reset();
		report_note(
			state->report,
			"runs that share the device need longer than --timeout, so they got %.0f seconds",
			state->timeout);
	} else {
		blame_together(crash);
	}
}

static void stop_for_hangs(struct campaign_state *state)
{
	for (size_t i = 0; i < state->plan.count; i++) {
		struct item *item = &state->plan.items[i];

		if (item->remaining)
			text_replace(
				&item->result->skipped,
				"hangs have used up three times --timeout; run it again without them");
		item->remaining = 0;
	}
}

void campaign_blame_crash(struct campaign_state *state, const struct attempt *attempt)
{
	bool is_hang = attempt->ending.kind == ENDING_HANG;

	if (is_hang && phase_starts_driver(attempt->ending.phase)) {
		end_calls(state, attempt);
		return;
	}

	struct crash crash = {.state = state, .attempt = attempt};

	find_suspects(&crash);
	for (size_t i = 0; is_hang && !was_cut_short(state, attempt) && i < attempt->count; i++)
		attempt->items[i]->timed_out |= attempt->in_flight[i] != 0;

	struct crash_cause cause = crash_isolate(&(struct crash_search){
		.suspects = crash.suspects,
		.count = crash.count,
		.finds_all = true,
		.try_alone = try_suspect,
		.context = &crash,
	});

	if (!cause.culprit && !state->stopped)
		blame_concurrency(&crash);
	if (is_hang && hang_budget_is_spent(state->timeout))
		stop_for_hangs(state);
	free(crash.suspects);
}

/* Whether a failure might owe something to other runs. A job that always fails does not. */
static bool may_need_other_runs(const struct item *item)
{
	const struct result *result = item->result;

	if (item->has_crashed || item->xfail_reason || result->trouble ||
	    findings_find_proven(&item->simulated.findings) ||
	    findings_find_proven(&result->findings))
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

void campaign_blame_failures(struct campaign_state *state)
{
	size_t tried = 0;

	for (size_t i = 0; i < state->plan.count; i++) {
		struct item *item = &state->plan.items[i];
		struct attempt alone;

		if (!may_need_other_runs(item))
			continue;
		item->needs_other_runs = true;
		if (state->stopped || ++tried > MAX_FAILURES_TRIED_ALONE)
			continue;
		try_alone(state, item, state->campaign->settings.timeout, &alone);
		if (findings_have_error(&alone.findings))
			item->needs_other_runs = false;
		else if (!state->stopped && !alone.crash.count)
			note_passes_alone(item->result, state->campaign->threads);
		attempt_clear(&alone);
	}
	if (tried > MAX_FAILURES_TRIED_ALONE)
		report_note(
			state->report,
			"only the first %d of %zu failures were tried alone; the others' rerun is the whole command",
			MAX_FAILURES_TRIED_ALONE, tried);
}
