#include "config.h"

#include "testbench/commands/capture/confirm-verdict.h"

#include "testbench/commands/capture/captured-program.h"
#include "testbench/commands/capture/confirm.h"
#include "testbench/finding/kernel-findings.h"

#include <stdlib.h>
#include <string.h>

#define ANY_RULE N_RULES

static bool is_error(const struct finding *finding, enum rule rule)
{
	/* A replay only warns of it, but a vector that depends on order is not worth keeping. */
	bool counts = finding->severity == SEVERITY_ERROR || finding->rule == RULE_WORK_ITEM_ORDER;

	return counts && (rule == ANY_RULE || finding->rule == rule);
}

/* Also among those that are shown under another. */
static const struct finding *find_in(const struct findings *findings, enum rule rule)
{
	const struct finding *found = NULL;

	for (size_t i = 0; !found && i < findings->count; i++) {
		const struct finding *finding = &findings->items[i];

		found = is_error(finding, rule) ? finding : find_in(&finding->related, rule);
	}
	return found;
}

static const struct finding *find_error(const struct result *result, enum rule rule)
{
	return find_in(&result->findings, rule);
}

/* The name of the buffer that a finding is about, or "". Release it with free(). */
static char *buffer_of(const struct finding *finding)
{
	const char *subject = finding->subject ? finding->subject : "";

	return text_format("%.*s", (int)strcspn(subject, " "), subject);
}

static void unpoison(struct candidate *candidate, const char *name, const char *why)
{
	json_object_set_new_nocheck(candidate->unpoisoned, name, json_true());
	findings_append(
		&candidate->findings, RULE_UNINITIALISED,
		"the program never initialised %s, and %s: the vector starts it with zeros, as the capture did",
		name, why);
}

static void unpoison_unwritten(struct candidate *candidate, const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		char *buffer = buffer_of(&findings->items[i]);

		if (is_error(&findings->items[i], RULE_UNWRITTEN_OUTPUT) &&
		    json_object_get(candidate->poisoned, buffer) &&
		    !json_object_get(candidate->unpoisoned, buffer))
			unpoison(candidate, buffer, "the launch does not write all of it");
		unpoison_unwritten(candidate, &findings->items[i].related);
		free(buffer);
	}
}

/*
 * Those that are left unwritten in part give up their poison. With none such, all of them do,
 * unless something else explains the failure.
 */
static bool try_without_poison(struct candidate *candidate, const struct result *result)
{
	size_t before = json_object_size(candidate->unpoisoned);
	const struct finding *proven = findings_find_proven(&result->findings);
	bool is_explained = proven ? proven->rule != RULE_UNINITIALISED_VALUE
				   : find_error(result, RULE_WORK_ITEM_ORDER) != NULL;
	const char *name;
	json_t *unused;

	unpoison_unwritten(candidate, &result->findings);
	if (json_object_size(candidate->unpoisoned) == before && !is_explained) {
		json_object_foreach(candidate->poisoned, name, unused)
			unpoison(candidate, name, "the launch may read it");
	}
	return json_object_size(candidate->unpoisoned) > before;
}

static bool uses_atomics(struct workspace *workspace, const struct candidate *candidate)
{
	for (size_t i = 0; i < candidate->steps.count; i++) {
		const struct step_record *step = &candidate->steps.steps[i]->record;

		if (step->kind == STEP_LAUNCH &&
		    (build_record_mentions(workspace, step->program, "atomic_") ||
		     build_record_mentions(workspace, step->program, "atom_")))
			return true;
	}
	return false;
}

/* Atomics hand out places in the order in which work-items arrive. */
static bool try_in_any_order(struct candidate *candidate, const struct result *result)
{
	size_t before = json_object_size(candidate->unordered);

	for (size_t i = 0; i < result->findings.count; i++) {
		const struct finding *finding = &result->findings.items[i];
		char *buffer = buffer_of(finding);

		if ((is_error(finding, RULE_WRONG_OUTPUT) ||
		     is_error(finding, RULE_WORK_ITEM_ORDER)) &&
		    *buffer && !json_object_get(candidate->unordered, buffer)) {
			json_object_set_new_nocheck(candidate->unordered, buffer, json_true());
			findings_append(
				&candidate->findings, RULE_NOT_REPEATABLE,
				"the order of the values in %s is not repeatable, since the program uses atomics: they are compared in any order",
				buffer);
		}
		free(buffer);
	}
	return json_object_size(candidate->unordered) > before;
}

static bool has_mapped_memory(const struct captured *steps)
{
	for (size_t i = 0; i < steps->count; i++) {
		for (size_t k = 0; k < steps->steps[i]->record.n_regions; k++) {
			if (steps->steps[i]->regions[k].mapped)
				return true;
		}
	}
	return false;
}

static const char *explain(const struct candidate *candidate, const struct result *result,
			   bool atomics)
{
	if (candidate_get_lead(candidate)->record.kind == STEP_CALL)
		return "the driver answers differently when the call is replayed";
	if (find_error(result, RULE_WRONG_STATUS))
		return "its replay ends with another status";
	if (find_error(result, RULE_CRASH) || find_error(result, RULE_TIMEOUT))
		return "its replay crashes or hangs, so it relies on memory or an order that a vector does not have";
	if (find_error(result, RULE_WORK_ITEM_ORDER))
		return "the result depends on the order in which work-items reach its atomics";
	if (find_error(result, RULE_UNINITIALISED_VALUE))
		return "it stores bytes that it never set, which may be the padding of a type that is not known";
	if (atomics)
		return "its program uses atomics, whose order varies; or it reads uninitialised memory";
	if (has_mapped_memory(&candidate->steps))
		return "the host can reach its memory directly, and may have changed it during the launch";
	return "it reads uninitialised local or private memory or beyond a buffer, or has a data race, or another queue changed its buffers meanwhile";
}

/* The captured values are kept as they are, for whoever lifts the mark. */
static void mark(struct candidate *candidate, const struct result *result, bool atomics)
{
	json_object_clear(candidate->unordered);
	findings_clear(&candidate->findings);
	candidate_settle(candidate, CANDIDATE_MARKED, "not repeatable: %s",
			 explain(candidate, result, atomics));
	findings_append(&candidate->findings, RULE_NOT_REPEATABLE,
			"a replay differs from the capture: %s", candidate->difference);
}

/* Takes the findings in kernels or, with @p all, every error too. */
static void take_findings(struct candidate *candidate, struct result *result, bool all)
{
	for (size_t i = 0; i < result->findings.count; i++) {
		struct finding *finding = &result->findings.items[i];

		if (!finding_is_in_kernel(finding) && !(all && finding->severity == SEVERITY_ERROR))
			continue;
		free(finding->rerun);
		finding->rerun = NULL;
		*PUSH(candidate->findings.items, candidate->findings.count) = *finding;
		*finding = (struct finding){0};
	}
}

/* The kernel has a defect, and the vector is the test that shows it. */
static void keep_failing(struct candidate *candidate, struct result *result)
{
	findings_clear(&candidate->findings);
	take_findings(candidate, result, true);
	free(candidate->reason);
	candidate->reason = NULL;
	candidate->state = CANDIDATE_CONFIRMED;
}

static bool shows_defect(const struct candidate *candidate, const struct result *result)
{
	const struct finding *proven = findings_find_proven(&result->findings);

	/* Where the vector checks bytes, it checks padding too. */
	if (proven)
		return proven->rule != RULE_UNINITIALISED_VALUE || !candidate->has_untyped;
	return find_error(result, RULE_OVERRUN) ||
	       (candidate->writes_read_only && find_error(result, RULE_INPUT_CHANGED));
}

static void judge_failure(struct workspace *workspace, struct candidates *candidates,
			  struct candidate *candidate, struct result *result)
{
	if (find_error(result, RULE_WRONG_STATUS) && candidates_split(candidates, candidate))
		return;
	if (try_without_poison(candidate, result))
		return;

	bool atomics =
		find_error(result, RULE_WORK_ITEM_ORDER) || uses_atomics(workspace, candidate);

	if (!candidate->difference)
		candidate->difference = xstrdup(find_error(result, ANY_RULE)->message);
	if (shows_defect(candidate, result))
		keep_failing(candidate, result);
	else if (!atomics || !try_in_any_order(candidate, result))
		mark(candidate, result, atomics);
}

void verdict_apply_unfinished(struct candidate *candidate, struct result *result)
{
	if (!findings_find_proven(&result->findings))
		return;
	candidate->runs = result->runs;
	keep_failing(candidate, result);
}

/* A vector that replays may still say nothing about its kernel. */
static void review(struct candidate *candidate)
{
	const struct step_record *lead = &candidate_get_lead(candidate)->record;
	const char *status = clrig_status_get_name(lead->status);

	if (lead->status && lead->kind != STEP_CALL)
		findings_append(
			&candidate->findings, RULE_FAILURE_RECORDED,
			"the launch failed in the program with %s (%d), and its vector expects just that",
			status ? status : "an unknown status", lead->status)
			->severity = SEVERITY_WARNING;
	if (candidate->changes_nothing)
		findings_append(
			&candidate->findings, RULE_WEAK_EXPECTATION,
			"the launch changes no byte, so a kernel that does nothing would pass too");
}

bool verdict_is_about_rig(const struct candidate *candidate, const struct result *result)
{
	/* Bad input, for a call, is a driver that cannot be loaded by itself. */
	return result->trouble == TROUBLE_MACHINE ||
	       (result->trouble && candidate_get_lead(candidate)->record.kind == STEP_CALL);
}

void verdict_leave_unconfirmed(struct candidate *candidate, const char *cause)
{
	json_object_clear(candidate->unordered);
	findings_clear(&candidate->findings);
	candidate_settle(candidate, CANDIDATE_UNCONFIRMED, "written, but not confirmed: %s", cause);
}

void verdict_apply(struct workspace *workspace, struct candidates *candidates,
		   struct candidate *candidate, struct result *result)
{
	const struct finding *error = find_error(result, ANY_RULE);

	candidate->runs += result->runs;
	candidate->seconds = result->seconds;
	if (verdict_is_about_rig(candidate, result) ||
	    (!error && (result->skipped || !result->runs))) {
		verdict_leave_unconfirmed(candidate, result->skipped
							     ? result->skipped
							     : "the rig could not be set up");
	} else if (result->trouble) {
		candidate_settle(candidate, CANDIDATE_REFUSED, "no vector can hold it: %s",
				 error->message);
	} else if (error) {
		judge_failure(workspace, candidates, candidate, result);
	} else {
		candidate->state = CANDIDATE_CONFIRMED;
		take_findings(candidate, result, false);
		review(candidate);
	}
}
