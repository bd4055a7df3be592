#include "config.h"

#include "testbench/commands/capture/confirm.h"

#include "testbench/commands/capture/captured-device.h"
#include "testbench/commands/capture/confirm-verdict.h"
#include "testbench/commands/capture/raw-bytes.h"
#include "testbench/commands/capture/write-candidate.h"
#include "testbench/supervisor/sim-pass.h"
#include "util/interrupt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RUNS 4
/* Each batch starts new workers. Each of their threads holds some copies of one vector. */
#define MAX_BATCH 16384
#define BATCH_BYTES ((uint64_t)64 << 20)
/* A zero can make a loop endless. A run that takes this much longer than before is taken for one.
 */
#define HANG_FACTOR 10
#define HANG_SECONDS 2

struct confirmer {
	struct workspace *workspace;
	struct types *types;
	struct candidates *candidates;
	const struct campaign *model;
	struct report *report;
};

/* Candidates that one rig can replay. */
struct batch {
	struct candidate *candidates[MAX_BATCH];
	char *paths[MAX_BATCH];
	size_t count;
	uint64_t bytes, largest;
};

static bool share_a_rig(const struct candidate *first, const struct candidate *second)
{
	const struct step_record *a = &candidate_get_lead(first)->record,
				 *b = &candidate_get_lead(second)->record;

	return blob_equals(a->device, b->device) &&
	       (a->kind != STEP_CALL || blob_equals(a->program, b->program));
}

static void stage(const struct confirmer *confirmer, struct candidate *candidate)
{
	stage_candidate(confirmer->workspace, confirmer->types, confirmer->candidates, candidate);
}

static void add_to_batch(struct batch *batch, struct candidate *candidate)
{
	batch->candidates[batch->count] = candidate;
	batch->paths[batch->count++] = candidate->staged;
	batch->bytes += candidate->bytes;
	if (candidate->bytes > batch->largest)
		batch->largest = candidate->bytes;
}

static bool is_full(const struct batch *batch)
{
	return batch->count == MAX_BATCH || batch->bytes >= BATCH_BYTES;
}

/* @return whether it found any */
static bool gather(const struct confirmer *confirmer, struct batch *batch)
{
	batch->count = batch->bytes = batch->largest = 0;
	for (size_t i = 0; i < confirmer->candidates->count && !is_full(batch); i++) {
		struct candidate *candidate = confirmer->candidates->items[i];

		if (candidate->state != CANDIDATE_PENDING ||
		    (batch->count && !share_a_rig(batch->candidates[0], candidate)))
			continue;
		report_progress_of("writing vectors", i, confirmer->candidates->count);
		stage(confirmer, candidate);
		if (candidate->state == CANDIDATE_PENDING)
			add_to_batch(batch, candidate);
	}
	return batch->count > 0;
}

/* Calls go one at a time: a driver that is not thread-safe must not get its tests marked. */
static unsigned int choose_threads(const struct batch *batch, unsigned int wanted)
{
	uint64_t room = BATCH_BYTES / (batch->largest + 1);

	if (!room || candidate_get_lead(batch->candidates[0])->record.kind == STEP_CALL)
		return 1;
	return room < wanted ? (unsigned int)room : wanted;
}

/* Release the results with report_free(). */
static struct report *replay(const struct confirmer *confirmer, const struct batch *batch,
			     struct campaign campaign)
{
	struct report *replays = report_new("capture", campaign.seed, false);
	const struct captured_step *lead = candidate_get_lead(batch->candidates[0]);
	struct rig_settings *settings = &campaign.settings;
	struct captured_device device = {0};
	char *driver = NULL, *firmware = NULL;

	if (lead->record.kind == STEP_CALL) {
		driver = workspace_read(confirmer->workspace, lead->record.program, NULL);
		firmware = workspace_read(confirmer->workspace, lead->record.device, NULL);
	} else {
		captured_device_read(&device, confirmer->workspace, lead);
	}
	settings->device = settings->device ? settings->device : device.selector;
	settings->driver = settings->driver ? settings->driver : driver;
	settings->firmware = settings->firmware ? settings->firmware : firmware;
	campaign.task = &confirm_task;
	campaign.paths = batch->paths;
	campaign.n_paths = batch->count;
	campaign.threads = choose_threads(batch, campaign.threads);
	campaign_run(&campaign, replays);
	report_account(replays);
	captured_device_clear(&device);
	free(firmware);
	free(driver);
	return replays;
}

/* @p sim_report is as in a campaign. */
static struct report *confirm(const struct confirmer *confirmer, const struct batch *batch,
			      struct report *sim_report)
{
	struct campaign campaign = *confirmer->model;

	campaign.sim_report = sim_report;
	campaign.repeat = RUNS;
	campaign.repeats_only_doubts = sim_report != NULL;
	return replay(confirmer, batch, campaign);
}

static void pass_on_trouble(struct report *report, const struct result *result,
			    enum trouble trouble)
{
	if (result->findings.count)
		result_set_trouble(report_add(report, "confirmation", NULL), trouble,
				   "cannot confirm the capture: %s",
				   result->findings.items[0].message);
}

/* The results are in the order of the batch, with those about the rig itself among them. */
static void judge_batch(const struct confirmer *confirmer, const struct batch *batch,
			const struct report *replays)
{
	size_t next = 0;
	bool told = false;

	for (size_t i = 0; i < report_count(replays); i++) {
		struct result *result = report_get(replays, i);
		bool is_candidate = next < batch->count && result->file &&
				    strcmp(result->file, batch->paths[next]) == 0;

		if (!told && result->trouble &&
		    (!is_candidate || verdict_is_about_rig(batch->candidates[next], result))) {
			pass_on_trouble(confirmer->report, result, result->trouble);
			told = true;
		}
		if (is_candidate)
			verdict_apply(confirmer->workspace, confirmer->candidates,
				      batch->candidates[next++], result);
	}
	for (; next < batch->count; next++)
		verdict_leave_unconfirmed(batch->candidates[next], "interrupted");
}

/* Those that passed their replays, and have raw bytes to try. @return whether it found any */
static bool gather_raw(const struct confirmer *confirmer, struct batch *batch)
{
	batch->count = batch->bytes = batch->largest = 0;
	for (size_t i = 0; i < confirmer->candidates->count && !is_full(batch); i++) {
		struct candidate *candidate = confirmer->candidates->items[i];

		if (candidate->state != CANDIDATE_CONFIRMED || candidate->raw_bytes_tried ||
		    findings_have_error(&candidate->findings) ||
		    (batch->count && !share_a_rig(batch->candidates[0], candidate)))
			continue;
		candidate->raw_bytes_tried = true;
		if (raw_bytes_list(confirmer->workspace, candidate))
			add_to_batch(batch, candidate);
	}
	return batch->count > 0;
}

static size_t count_untried(const struct batch *batch, size_t *most)
{
	size_t total = 0;

	*most = 0;
	for (size_t i = 0; i < batch->count; i++) {
		size_t count = raw_bytes_count_untried(batch->candidates[i]);

		total += count;
		*most = count > *most ? count : *most;
	}
	return total;
}

/* A crash or a hang ends a vector's runs, so it may take several campaigns. */
static bool try_raw_bytes(const struct confirmer *confirmer, const struct batch *batch)
{
	static const struct confirm_options options = {.tries_raw_bytes = true};
	struct campaign campaign = *confirmer->model;
	double slowest = 0;
	size_t before = SIZE_MAX, left;
	bool is_sound = true;

	for (size_t i = 0; i < batch->count; i++)
		slowest = fmax(slowest, batch->candidates[i]->seconds);
	campaign.options = &options;
	campaign.threads = 1;
	campaign.settings.no_sim = true;
	campaign.settings.timeout =
		fmin(campaign.settings.timeout, HANG_SECONDS + HANG_FACTOR * slowest);
	while (is_sound && (left = count_untried(batch, &campaign.repeat)) && left < before) {
		struct report *replays = replay(confirmer, batch, campaign);

		is_sound = !interrupt_signal();
		for (size_t i = 0; i < report_count(replays); i++)
			is_sound &= !report_get(replays, i)->trouble;
		report_free(replays);
		before = left;
	}
	return is_sound && !left;
}

/* The results are in the order of the batch, so the search goes on from *next. */
static bool has_passed(const struct report *replays, const struct candidate *candidate,
		       size_t *next)
{
	for (size_t i = *next; i < report_count(replays); i++) {
		const struct result *result = report_get(replays, i);

		if (!text_equal(result->file, candidate->staged))
			continue;
		*next = i + 1;
		return result->runs == RUNS && !result->skipped &&
		       !findings_have_error(&result->findings);
	}
	return false;
}

/* As a pending one, so that the same buffers start poisoned as in its replays. */
static void stage_again(const struct confirmer *confirmer, struct candidate *candidate)
{
	candidate->state = CANDIDATE_PENDING;
	stage(confirmer, candidate);
	if (candidate->state == CANDIDATE_PENDING)
		candidate->state = CANDIDATE_CONFIRMED;
}

/* The zeros stay only in a vector that is confirmed with them. */
static void clear_raw_bytes(const struct confirmer *confirmer, const struct batch *batch)
{
	if (!try_raw_bytes(confirmer, batch))
		return;
	for (size_t i = 0; i < batch->count; i++) {
		raw_bytes_set_cleared(confirmer->workspace, batch->candidates[i], true);
		stage_again(confirmer, batch->candidates[i]);
	}

	struct report *replays = confirm(confirmer, batch, NULL);

	for (size_t i = 0, next = 0; i < batch->count; i++) {
		if (has_passed(replays, batch->candidates[i], &next))
			continue;
		raw_bytes_set_cleared(confirmer->workspace, batch->candidates[i], false);
		stage_again(confirmer, batch->candidates[i]);
	}
	report_free(replays);
}

/* The device has had its turn, which ended the program. The simulator may tell why. */
static void simulate_unfinished(const struct confirmer *confirmer, struct batch *batch,
				struct candidate *candidate)
{
	struct campaign campaign = *confirmer->model;

	campaign.settings = sim_pass_get_settings(&campaign.settings);
	campaign.repeat = 1;
	candidate->state = CANDIDATE_UNCONFIRMED;
	stage(confirmer, candidate);
	if (candidate->state != CANDIDATE_UNCONFIRMED)
		return;
	candidate->state = CANDIDATE_MARKED;
	batch->count = batch->bytes = batch->largest = 0;
	add_to_batch(batch, candidate);

	struct report *replays = replay(confirmer, batch, campaign);

	if (report_count(replays))
		verdict_apply_unfinished(candidate, report_get(replays, 0));
	report_free(replays);
}

/* What has been learnt since a candidate was last written goes into its file. */
static void write_conclusions(const struct confirmer *confirmer)
{
	for (size_t i = 0; i < confirmer->candidates->count; i++) {
		struct candidate *candidate = confirmer->candidates->items[i];

		report_progress_of("finishing vectors", i, confirmer->candidates->count);
		if (candidate->state == CANDIDATE_PENDING)
			verdict_leave_unconfirmed(candidate,
						  confirmer->model ? "interrupted" : "as asked");
		if (candidate->state == CANDIDATE_MARKED ||
		    candidate->state == CANDIDATE_UNCONFIRMED)
			stage(confirmer, candidate);
	}
}

void confirm_candidates(struct workspace *workspace, struct candidates *candidates,
			const struct campaign *model, struct report *report)
{
	struct confirmer confirmer = {workspace, types_new(workspace), candidates, model, report};
	struct batch *batch = xmalloc(sizeof(*batch));

	while (model && !interrupt_signal() && gather(&confirmer, batch)) {
		struct report *replays = confirm(&confirmer, batch, report);

		judge_batch(&confirmer, batch, replays);
		report_free(replays);
	}
	while (model && !interrupt_signal() && gather_raw(&confirmer, batch))
		clear_raw_bytes(&confirmer, batch);
	for (size_t i = 0; model && !model->settings.no_sim && i < candidates->count; i++) {
		if (candidate_is_unfinished(candidates->items[i]) && !interrupt_signal())
			simulate_unfinished(&confirmer, batch, candidates->items[i]);
	}
	write_conclusions(&confirmer);
	free(batch);
	types_free(confirmer.types);
}
