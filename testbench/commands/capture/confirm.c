#include "config.h"

#include "testbench/commands/capture/confirm.h"

#include "testbench/commands/capture/captured-device.h"
#include "testbench/commands/capture/confirm-verdict.h"
#include "testbench/commands/capture/write-candidate.h"
#include "util/interrupt.h"

#include <stdlib.h>
#include <string.h>

#define RUNS 4
#define MAX_BATCH 1024
/* A worker holds its whole batch, and each of its threads some copies of one vector. */
#define BATCH_BYTES ((uint64_t)64 << 20)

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
	report_progress("writing %s", candidate->name);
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

static void replay(const struct confirmer *confirmer, const struct batch *batch,
		   struct report *replays)
{
	const struct captured_step *lead = candidate_get_lead(batch->candidates[0]);
	struct campaign campaign = *confirmer->model;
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
	campaign.repeat = RUNS;
	campaign.threads = choose_threads(batch, campaign.threads);
	campaign_run(&campaign, replays);
	report_account(replays);
	captured_device_clear(&device);
	free(firmware);
	free(driver);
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
		const struct result *result = report_get(replays, i);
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

/* What has been learnt since a candidate was last written goes into its file. */
static void write_conclusions(const struct confirmer *confirmer)
{
	for (size_t i = 0; i < confirmer->candidates->count; i++) {
		struct candidate *candidate = confirmer->candidates->items[i];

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
		struct report *replays = report_new("capture", model->seed, false);

		replay(&confirmer, batch, replays);
		judge_batch(&confirmer, batch, replays);
		report_free(replays);
	}
	write_conclusions(&confirmer);
	free(batch);
	types_free(confirmer.types);
}
