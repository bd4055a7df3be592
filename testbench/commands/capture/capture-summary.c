#include "config.h"

#include "testbench/commands/capture/capture-summary.h"

#include "testbench/commands/capture/raw-bytes.h"
#include "util/file.h"
#include "util/install-paths.h"

#include <stdlib.h>
#include <string.h>

struct capture_totals {
	size_t vectors, marked, untyped, binaries;
	uint64_t kept, skipped; /* launches and calls with a vector, and without */
	bool split;
	struct result *first, *first_skipped;
};

void summary_add_program(char *const *command, const struct program_outcome *outcome,
			 struct report *report)
{
	char *line = NULL, *ending = program_describe_end(outcome);
	char *text = text_format("%s %s", command[0], ending);

	for (char *const *word = command; *word; word++)
		text_append_word(&line, *word);
	report_set_section(report, "program",
			   json_pack("{s:o, s:i, s:i}", "command", json_text(line), "exit_status",
				     outcome->exit_status, "signal", outcome->signal),
			   text);
	free(text);
	free(ending);
	free(line);
}

/* In every text of @p json. */
static void replace_all(json_t *json, const char *from, const char *to)
{
	const char *key, *text = json_string_value(json);
	json_t *member;
	size_t index;

	json_object_foreach(json, key, member) {
		/* Only a frame with an absolute file is quoted. */
		char *path = strcmp(key, "file") == 0 ? path_absolute(to) : xstrdup(to);

		replace_all(member, from, path);
		free(path);
	}
	json_array_foreach(json, index, member)
		replace_all(member, from, to);
	if (!text || !strstr(text, from))
		return;

	char *changed = NULL;

	for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
		text_append(&changed, "%.*s%s", (int)(at - text), text, to);
	text_append(&changed, "%s", text);
	json_string_set(json, changed);
	free(changed);
}

/* The findings were made while the vector lay in the workspace. */
static void relocate_findings(const struct workspace *workspace, struct candidate *candidate,
			      const char *path)
{
	json_t *findings = findings_to_json(&candidate->findings);
	char *folder = path_dir(path);

	replace_all(findings, candidate->staged, path);
	replace_all(findings, workspace->folder, folder);
	findings_clear(&candidate->findings);
	findings_from_json(&candidate->findings, findings);
	json_decref(findings);
	free(folder);
}

static void add_reruns(const struct result *result, uint64_t seed)
{
	for (size_t i = 0; result->file && i < result->findings.count; i++) {
		struct finding *finding = &result->findings.items[i];

		if (finding->severity == SEVERITY_ERROR) {
			finding->rerun = install_path_command("replay");
			text_append_word(&finding->rerun, result->file);
			text_append(&finding->rerun, " --seed %ju", (uintmax_t)seed);
		}
	}
}

static void publish(struct workspace *workspace, struct candidate *candidate,
		    struct capture_totals *totals, struct report *report)
{
	char *name = path_safe_name(candidate->name);
	char *path = candidate->state == CANDIDATE_REFUSED
			     ? NULL
			     : workspace_publish(workspace, candidate->staged, name);
	struct result *result = report_add(report, candidate->name, path);

	if (!path && candidate->state != CANDIDATE_REFUSED)
		candidate_settle(candidate, CANDIDATE_REFUSED, "it could not be written");
	result->runs = candidate->runs;
	result->skipped = xstrdup(candidate->reason);
	if (path) {
		relocate_findings(workspace, candidate, path);
		raw_bytes_warn(candidate);
	}
	findings_merge(&result->findings, &candidate->findings);
	add_reruns(result, report_get_seed(report));
	if (!totals->first)
		totals->first = result;
	if (!totals->first_skipped && !path)
		totals->first_skipped = result;
	totals->vectors += path != NULL;
	totals->marked += candidate->state == CANDIDATE_MARKED;
	totals->binaries += path && candidate->has_binary;
	totals->untyped += path && candidate->has_untyped;
	for (size_t i = 0; i < candidate->steps.count; i++)
		*(path ? &totals->kept : &totals->skipped) +=
			candidate->steps.steps[i]->record.number != 0;
	free(path);
	free(name);
}

static void add_remarks(const struct capture_control *control, struct capture_totals *totals,
			struct report *report)
{
	uint64_t named = totals->kept + totals->skipped;

	if (control->selected > named) {
		report_unchecked(report, "%ju more were %s, and are not named",
				 (uintmax_t)(control->selected - named),
				 control->over_limit > CAPTURE_MAX_NAMED_SKIPS
					 ? "skipped at the capture's limits"
					 : "lost as their process ended");
		totals->skipped += control->selected - named;
	}
	if (control->failed_builds)
		report_note(report, "%ju of the program's builds failed, and made no vector",
			    (uintmax_t)control->failed_builds);
	if (totals->split)
		report_note(
			report,
			"the chain's programs cannot be linked into one, so it is split where the program changes");
	if (totals->binaries)
		report_note(
			report,
			"%zu of the %zu vector%s %s only a binary, which no other device can run and the simulator cannot check. If the program loads its kernels from a cache of its own, empty that or turn it off, as with PYOPENCL_NO_CACHE=1, and capture again",
			totals->binaries, totals->vectors, text_plural(totals->vectors),
			totals->binaries == 1 ? "holds" : "hold");
	if (totals->untyped)
		report_note(
			report,
			"in %zu vector%s an output's type is not known, so it is compared as bytes, whatever the tolerance",
			totals->untyped, text_plural(totals->untyped));
}

/* It goes to a result that is there, so that the totals still count launches. */
static void warn_if_incomplete(const struct capture_control *control,
			       const struct capture_totals *totals)
{
	struct result *result = totals->first_skipped ? totals->first_skipped : totals->first;
	struct finding *finding;

	if (!result || (!totals->skipped && !control->unknown_enqueues))
		return;
	if (totals->skipped) {
		finding = findings_append(&result->findings, RULE_INCOMPLETE_CAPTURE,
					  "%ju of the %ju selected %s got no vector",
					  (uintmax_t)totals->skipped,
					  (uintmax_t)(totals->skipped + totals->kept),
					  control->settings.calls ? "calls" : "launches");
		finding->hint = xstrdup(
			control->full || control->over_limit
				? "raise --max-bytes, or select fewer with --unique, --kernel or --launches"
				: "leave out what cannot be captured with --kernel or --launches");
	} else {
		findings_append(
			&result->findings, RULE_INCOMPLETE_CAPTURE,
			"the program calls extension functions that may launch kernels, and those get no vector");
	}
}

static void add_section(const struct workspace *workspace, const struct capture_totals *totals,
			struct report *report)
{
	const struct capture_control *control = workspace->control;
	const char *noun = control->settings.calls ? "calls" : "launches";
	char *text = text_format(
		"%s seen: %ju, not captured: %ju; vectors written to %s: %zu, marked with `skip`: %zu",
		noun, (uintmax_t)control->seen, (uintmax_t)totals->skipped, workspace->output,
		totals->vectors, totals->marked);

	report_set_section(
		report, "capture",
		json_pack("{s:o, s:I, s:I, s:I, s:I, s:I}", "folder", json_text(workspace->output),
			  "seen", (json_int_t)control->seen, "skipped", (json_int_t)totals->skipped,
			  "vectors", (json_int_t)totals->vectors, "marked",
			  (json_int_t)totals->marked, "bytes", (json_int_t)control->bytes),
		text);
	free(text);
}

void summary_publish(struct workspace *workspace, const struct candidates *candidates,
		     struct report *report)
{
	struct capture_totals totals = {0};

	for (size_t i = 0; i < candidates->count; i++) {
		if (candidates->items[i]->state == CANDIDATE_SPLIT)
			totals.split = true;
		else
			publish(workspace, candidates->items[i], &totals, report);
	}
	add_remarks(workspace->control, &totals, report);
	warn_if_incomplete(workspace->control, &totals);
	add_section(workspace, &totals, report);
}
