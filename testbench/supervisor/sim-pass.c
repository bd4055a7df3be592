#include "config.h"

#include "testbench/supervisor/sim-pass.h"

#include "testbench/coverage/code-coverage.h"
#include "testbench/finding/kernel-findings.h"
#include "testbench/protocol/timeline-ring.h"
#include "testbench/supervisor/batch-request.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/worker/batch.h"
#include "testbench/worker/sim-task.h"
#include "util/cores.h"
#include "util/json.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Work for each vector, in the unit of sim_settings: about a second on one core. */
#define BUDGET 1000000000
/* A work-group that takes longer is given up, and is a hang only if the device hangs too. */
#define GROUP_SECONDS 5
/* The simulator must get to name a loop before the watchdog ends its worker. */
#define GROUP_SHARE_OF_TIMEOUT 0.5
#define MAX_THREADS 32
/* Shadow memory makes a vector several times its size. */
#define BATCH_MAX_BYTES ((size_t)256 << 20)
#define MAX_NAMED 3

struct pass {
	struct campaign campaign;
	struct supervisor *supervisor;
	struct item *items; /* like the plan's, with results of their own */
	size_t count;
	uint64_t done, planned;
};

bool sim_pass_is_wanted(const struct rig_settings *settings, struct report *report)
{
	if (device_is_sim(settings->device) || device_is_sim(settings->second_device))
		return false;
	if (settings->no_sim)
		report_limit(report, "kernels on the simulator: --no-sim leaves that out");
	else if (simulator_find_obstacle())
		report_unchecked(report, "kernels: %s", simulator_find_obstacle());
	return !settings->no_sim && !simulator_find_obstacle();
}

struct rig_settings sim_pass_get_settings(const struct rig_settings *settings)
{
	static char *const no_timeline[] = {(char *)TIMELINE_RING_VARIABLE "=", NULL};
	struct rig_settings own = *settings;

	own.environment = no_timeline;
	own.device = SIM_DEVICE_NAME;
	own.second_device = own.partition = own.sweep = NULL;
	own.profile = own.show_output = own.injects_faults = false;
	own.is_sim_pass = true;
	own.sim.budget = BUDGET;
	own.sim.warns_of_timeout = true;
	own.sim.timeout = fmin(GROUP_SHARE_OF_TIMEOUT * settings->timeout, GROUP_SECONDS);
	return own;
}

static bool is_rig_trouble(const struct result *result)
{
	return result->trouble && !result->file && result->findings.count;
}

void sim_pass_report(struct report *own, struct report *report)
{
	for (size_t i = 0; i < report_count(own); i++) {
		const struct result *result = report_get(own, i);

		if (is_rig_trouble(result))
			report_unchecked(report, "kernels on the simulator: %s",
					 result->findings.items->message);
	}
	report_copy_unchecked(report, own);
	code_coverage_merge(report_get_coverage(report), report_get_coverage(own));
	simulator_add_section(report_get_section(own, "simulator"), report);
}

static void give_up(struct item *item, const char *cause)
{
	if (!item->result->skipped)
		item->result->skipped = xstrdup(cause);
	item->remaining = 0;
}

static size_t next_batch(const struct pass *pass, bool calls, struct item **batch)
{
	size_t count = 0, bytes = 0;

	for (size_t i = 0; i < pass->count && count < BATCH_MAX_ITEMS; i++) {
		struct item *item = &pass->items[i];

		if (!item->remaining || item->is_call != calls)
			continue;
		bytes += item->bytes;
		if (count && bytes > BATCH_MAX_BYTES)
			break;
		batch[count++] = item;
	}
	return count;
}

/* @return the threads to go on with: one, unless it is clear which vector the worker died of */
static unsigned int settle_crash(const struct attempt *attempt)
{
	size_t in_flight = 0;

	for (size_t i = 0; i < attempt->count; i++)
		in_flight += attempt->in_flight[i] != 0;
	if (in_flight > 1 && attempt->threads > 1)
		return 1;

	/* Each further call might cost another wait. */
	bool ends_all = !in_flight || (attempt->items[0]->is_call &&
				       (attempt->ending.kind == ENDING_HANG ||
					phase_starts_driver(attempt->ending.phase)));

	for (size_t i = 0; i < attempt->count; i++) {
		if (attempt->items[i]->remaining && (ends_all || attempt->in_flight[i]))
			give_up(attempt->items[i], attempt->crash.items->message);
	}
	return attempt->threads;
}

/* @return false if the pass cannot go on */
static bool run_batches(struct pass *pass, bool calls, unsigned int threads)
{
	struct item **batch = xcalloc(BATCH_MAX_ITEMS, sizeof(*batch));
	double timeout = pass->campaign.settings.timeout;
	bool going = true;

	for (size_t count; going && (count = next_batch(pass, calls, batch));) {
		struct attempt attempt = {.campaign = &pass->campaign,
					  .supervisor = pass->supervisor,
					  .items = batch,
					  .count = count,
					  .threads = threads,
					  .timeout = calls ? fmin(timeout, SIM_PASS_DRIVER_SECONDS)
							   : timeout,
					  .runs_done = pass->done,
					  .runs_planned = pass->planned};

		going = attempt_run(&attempt);
		if (attempt.crash.count)
			threads = settle_crash(&attempt);
		for (size_t i = 0; i < count; i++)
			pass->done += !batch[i]->remaining;
		attempt_clear(&attempt);
	}
	free(batch);
	return going;
}

static void take_result(struct simulated *simulated, struct item *own)
{
	struct result *result = own->result;
	const char *unchecked = json_get_text(result->facts, SIM_FACT_UNCHECKED);

	if (result->trouble) {
		simulated->unchecked =
			xstrdup(result->findings.items[result->findings.count - 1].message);
		return;
	}
	findings_merge(&simulated->findings, &result->findings);
	simulated->unchecked = xstrdup(result->skipped ?: unchecked);
	simulated->is_whole = json_is_true(json_object_get(result->facts, SIM_FACT_WHOLE));
	simulated->is_right = json_is_true(json_object_get(result->facts, SIM_FACT_RIGHT));
	simulated->xfail_kind = xstrdup(own->xfail_kind);
	simulated->xfail_reason = xstrdup(own->xfail_reason);
}

void sim_pass_run(const struct campaign *campaign, const struct plan *plan,
		  bool (*wants)(const struct campaign *campaign, size_t index),
		  struct report *report)
{
	struct report *own = report_new("simulator", campaign->seed, false);
	struct pass pass = {.campaign = {.task = campaign->task->sim_task,
					 .settings = sim_pass_get_settings(&campaign->settings),
					 .seed = campaign->seed},
			    .items = xcalloc(plan->count, sizeof(*pass.items)),
			    .count = plan->count};
	struct rig_settings *settings = &pass.campaign.settings;
	bool has_calls = false;

	for (size_t i = 0; i < plan->count; i++) {
		const struct item *item = &plan->items[i];

		pass.items[i] = (struct item){
			.result = report_add(own, item->result->name, item->result->file),
			.entry = item->entry,
			.file_name = item->file_name,
			.is_call = item->is_call,
			.bytes = item->bytes,
			.remaining = !wants || wants(campaign, i)};
		pass.planned += pass.items[i].remaining;
		has_calls |= item->is_call && pass.items[i].remaining;
	}
	if (!has_calls)
		settings->driver = settings->firmware = NULL;
	if (pass.planned)
		pass.supervisor = supervisor_new(settings, own);
	if (pass.supervisor) {
		/* Threads compile side by side. Calls go one at a time, to provoke no driver. */
		if (run_batches(&pass, false, (unsigned int)MIN(cores_count(), MAX_THREADS)))
			run_batches(&pass, true, 1);
		supervisor_finish(pass.supervisor, 1, NULL);
	}
	for (size_t i = 0; i < plan->count; i++) {
		take_result(&plan->items[i].simulated, &pass.items[i]);
		free(pass.items[i].xfail_kind);
		free(pass.items[i].xfail_reason);
	}
	sim_pass_report(own, report);
	report_free(own);
	free(pass.items);
}

static bool is_hang(const struct finding *finding)
{
	return finding->rule == RULE_TIMEOUT || finding->rule == RULE_LIVELOCK;
}

/* What is only a warning, since most devices get it right, may be what this one gets wrong. */
static void point_at_warning(struct findings *on_device, struct finding *warning)
{
	for (size_t i = 0; i < on_device->count; i++) {
		struct finding *symptom = &on_device->items[i];

		if (symptom->rule != RULE_WRONG_OUTPUT || symptom->hint || !warning->where)
			continue;
		symptom->hint = text_format(
			"the simulator gives the expected values, so suspect the %s at %s",
			warning->kind, warning->where);
		text_replace(&warning->hint, "this device's wrong output may come of it");
	}
}

char *sim_pass_join(struct simulated *simulated, struct result *result)
{
	struct findings *found = &simulated->findings, kept = {0};
	bool device_fails = findings_have_error(&result->findings), device_hangs = false;
	bool is_proven = findings_find_proven(found) != NULL;
	char *unchecked = NULL;

	for (size_t i = 0; i < result->findings.count; i++)
		device_hangs |= is_hang(&result->findings.items[i]);
	for (size_t i = 0; i < found->count; i++) {
		struct finding *finding = &found->items[i];
		bool stands = finding_is_in_kernel(finding);

		if (stands && is_hang(finding) && device_hangs) {
			finding->severity = SEVERITY_ERROR;
		} else if (stands && is_hang(finding) && finding->severity == SEVERITY_WARNING) {
			stands = false;
			text_replace(&unchecked, "a work-group took too long there, at %s",
				     finding->where ?: "an unknown line");
		} else if (!stands && !device_fails) {
			/* The device's own symptoms say more than the simulator's. */
			stands = finding->severity == SEVERITY_WARNING || is_proven;
		}
		if (stands && finding_is_in_kernel(finding) && !is_proven && simulated->is_right)
			point_at_warning(&result->findings, finding);
		if (stands)
			*PUSH(kept.items, kept.count) = *finding;
		else
			finding_clear(finding);
	}
	free(found->items);
	*found = (struct findings){0};
	/* An error in the kernel comes before its symptoms, but a warning does not. */
	if (findings_have_error(&kept)) {
		findings_merge(&kept, &result->findings);
		result->findings = kept;
	} else {
		findings_merge(&result->findings, &kept);
	}
	if (!unchecked && !findings_have_error(&result->findings))
		unchecked = xstrdup(simulated->unchecked);
	return unchecked;
}

/* @return what is left unchecked, or NULL; release it with free() */
static char *conclude_item(const struct campaign *campaign, struct item *item)
{
	struct simulated *simulated = &item->simulated;
	struct result *result = item->result;

	if (item->is_excluded || result->trouble)
		return NULL;
	/* A failure that is known only on the simulator says nothing of the device's results. */
	if (simulated->xfail_reason && !item->xfail_reason && campaign->task->judges &&
	    findings_find_proven(&simulated->findings) && !findings_have_error(&result->findings)) {
		item->xfail_kind = xstrdup(simulated->xfail_kind);
		item->xfail_reason = xstrdup(simulated->xfail_reason);
	}
	if (!campaign->task->judges && (item->xfail_reason || simulated->xfail_reason))
		return NULL;
	return sim_pass_join(simulated, result);
}

static void list_unchecked(const char *cause, const json_t *names, struct report *report)
{
	size_t count = json_array_size(names);
	char *text = NULL;

	for (size_t i = 0; i < MIN(count, MAX_NAMED); i++)
		text_append(&text, "%s%s", i ? ", " : "",
			    json_string_value(json_array_get(names, i)));
	if (count > MAX_NAMED)
		text_append(&text, " and %zu more", count - MAX_NAMED);
	report_unchecked(report, "%s on the simulator: %s", text, cause);
	free(text);
}

void sim_pass_conclude(const struct campaign *campaign, const struct plan *plan,
		       struct report *report)
{
	json_t *by_cause = must(json_object()), *names;
	const char *cause;

	for (size_t i = 0; i < plan->count; i++) {
		char *unchecked = conclude_item(campaign, &plan->items[i]);

		if (!unchecked)
			continue;
		if (!json_object_get(by_cause, unchecked))
			json_object_set_new_nocheck(by_cause, unchecked, must(json_array()));
		json_array_append_new(json_object_get(by_cause, unchecked),
				      json_text(plan->items[i].result->name));
		free(unchecked);
	}
	json_object_foreach(by_cause, cause, names)
		list_unchecked(cause, names, report);
	json_decref(by_cause);
}
