#include "config.h"

#include "testbench/supervisor/conclude.h"

#include "testbench/finding/kernel-findings.h"
#include "testbench/supervisor/sim-pass.h"
#include "util/install-paths.h"
#include "util/interrupt.h"

#include <stdlib.h>

/* For one vector, or for all of them if @p item is NULL. */
static char *make_command(const struct campaign *campaign, const struct plan *plan,
			  const struct item *item)
{
	struct rig_settings settings = campaign->settings;
	char *command = install_path_command(campaign->task->verb ?: campaign->task->name);

	if (item)
		text_append_path(&command, item->result->file);
	for (size_t i = 0; !item && i < campaign->n_paths; i++)
		text_append_path(&command, campaign->paths[i]);
	if (!item)
		text_append_options(&command, "--filter", campaign->filters);
	else if (item->shares_file)
		text_append_option(&command, "--filter", item->result->name);
	if (campaign->task->judges)
		text_append(&command, " --threads %u --repeat %zu", campaign->threads,
			    item && item->result->planned ? (size_t)item->result->planned
							  : plan->repeat);
	if (campaign->task->judges || !settings.no_sim)
		text_append(&command, " --seed %ju", (uintmax_t)campaign->seed);
	if (item && !item->is_call)
		settings.driver = settings.firmware = settings.cflags = NULL;
	rig_settings_append(&settings, &command);
	if (!item)
		shard_append(settings.shard, &command);
	if (campaign->strict)
		text_append_word(&command, "--strict");
	if (campaign->rerun_options)
		text_append(&command, " %s", campaign->rerun_options);
	return command;
}

char *conclude_whole_command(const struct campaign *campaign, const struct plan *plan)
{
	return make_command(campaign, plan, NULL);
}

/* An xfail without a kind is about what kernels do, which says nothing if they never ran. */
static bool xfail_covers(const struct item *item, struct finding *finding)
{
	for (size_t i = 0; item->xfail_kind && i < finding->related.count; i++) {
		if (text_equal(finding->related.items[i].kind, item->xfail_kind))
			return true;
	}
	if (item->xfail_kind)
		return text_equal(rule_name(finding->rule), item->xfail_kind);
	if (!text_equal(finding->subject, SUBJECT_SET_UP))
		return true;
	text_append(
		&finding->hint,
		"%sthe vector's xfail covers a kernel that does not build or launch only with `kind: wrong-status`",
		finding->hint ? "; " : "");
	return false;
}

static bool is_error(const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR;
}

static bool is_unknown_requirement(const struct finding *finding)
{
	return finding->rule == RULE_UNKNOWN_REQUIREMENT;
}

static void remove_findings(struct findings *findings, bool (*is_removed)(const struct finding *))
{
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++) {
		if (is_removed(&findings->items[i]))
			finding_clear(&findings->items[i]);
		else
			findings->items[kept++] = findings->items[i];
	}
	findings->count = kept;
}

/* Of the kinds that a vector can have, only a simulator finds the violations. */
static bool may_have_missed_xfail(const struct campaign *campaign, const struct item *item)
{
	return item->xfail_kind &&
	       rule_get(rule_find(item->xfail_kind))->class == CLASS_VIOLATION &&
	       !item->simulated.is_whole && !device_is_sim(campaign->settings.device);
}

/* A known failure passes by failing in the known way, and its findings are kept as facts. */
static void apply_xfail(const struct campaign *campaign, const struct item *item,
			struct report *report)
{
	struct result *result = item->result;
	const struct finding *error = NULL;

	for (size_t i = 0; i < result->findings.count; i++) {
		struct finding *finding = &result->findings.items[i];

		if (!is_error(finding))
			continue;
		if (!xfail_covers(item, finding))
			return;
		if (!error)
			error = finding;
	}
	if (!error && may_have_missed_xfail(campaign, item)) {
		report_unchecked(report, "whether %s still has its known %s", result->name,
				 item->xfail_kind);
		return;
	}
	if (!error) {
		findings_append(
			&result->findings, RULE_UNEXPECTED_PASS,
			"it passes, but is marked as a known failure (%s); remove its xfail",
			item->xfail_reason)
			->where = text_format("%s:%d", result->file, item->line);
		return;
	}
	if (!result->facts)
		result->facts = json_object();
	json_object_set_new(result->facts, "xfail",
			    json_pack("{s:s, s:o}", "reason", item->xfail_reason, "findings",
				      findings_to_json(&result->findings)));
	report_unchecked(report, "%s failed as it is known to: %s (%s)", result->name,
			 item->xfail_reason, error->message);
	remove_findings(&result->findings, is_error);
}

/* Not for a sample, which would become all of the work, nor where the rerun could write files. */
static bool is_shown_by_simulator(const struct campaign *campaign, const struct item *item,
				  const struct finding *finding)
{
	return finding->kernel && item->simulated.is_whole && !item->has_faults &&
	       campaign->task->judges;
}

/* It spares the wait for a crash or a hang, and under a debugger it stops in the kernel. */
static char *make_simulator_command(const struct campaign *campaign, const struct item *item)
{
	struct campaign alone = *campaign;

	alone.settings = sim_pass_get_settings(&campaign->settings);
	alone.threads = 1;
	return make_command(&alone, &(struct plan){.repeat = 1}, item);
}

static void add_reruns(const struct campaign *campaign, const struct plan *plan,
		       const struct item *item)
{
	const struct findings *findings = &item->result->findings;

	for (size_t i = 0; i < findings->count; i++) {
		struct finding *finding = &findings->items[i];
		bool is_own = !item->needs_other_runs || finding_is_in_kernel(finding);

		if (!finding->rerun && is_shown_by_simulator(campaign, item, finding))
			finding->rerun = make_simulator_command(campaign, item);
		else if (!finding->rerun)
			finding->rerun = make_command(campaign, plan, is_own ? item : NULL);
	}
}

static void check_driver_was_called(const struct campaign *campaign, const struct plan *plan,
				    struct report *report)
{
	const char *named =
		campaign->settings.driver ? campaign->settings.driver : campaign->settings.firmware;
	bool called = false;

	for (size_t i = 0; i < plan->count; i++) {
		const struct item *item = &plan->items[i];

		called |= item->is_call &&
			  (item->result->runs || item->result->findings.count || item->remaining);
	}
	if (named)
		report_demand(
			report,
			&(struct demand){"driver", named, called, plan->has_calls_elsewhere},
			"%s: never used, because no `call` vector ran; `steps` vectors bring their own kernels",
			named);
}

void conclude(const struct campaign *campaign, const struct plan *plan, struct report *report)
{
	for (size_t i = 0; i < plan->count; i++) {
		const struct item *item = &plan->items[i];
		struct result *result = item->result;

		/* A name that the device offers is spelt right, however new it is. */
		if (!result->skipped)
			remove_findings(&result->findings, is_unknown_requirement);
		findings_group_under_kernel(&result->findings);
		if (!item->remaining && item->xfail_reason && campaign->task->judges &&
		    result->runs && !result->trouble)
			apply_xfail(campaign, item, report);
		add_reruns(campaign, plan, item);
	}
	if (interrupt_signal())
		report_set_interrupted(report, interrupt_signal());
	else
		check_driver_was_called(campaign, plan, report);
}
