/* The report that a person reads. */
#include "config.h"

#include "testbench/report/internal.h"

#include "testbench/report/print.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Limits that --verbose lifts. */
#define MAX_IN_FULL 25 /* results; those after them get a line for each finding */
#define MAX_DETAIL_LINES 40
#define MAX_NAMES 5

static const struct label {
	const char *text, *colour;
} labels[] = {
	[VERDICT_PASS] = {"PASS", "\033[1;32m"},
	[VERDICT_FAIL] = {"FAIL", "\033[1;31m"},
	[VERDICT_SKIP] = {"SKIP", "\033[1;36m"},
	[VERDICT_ERROR] = {"ERROR", "\033[1;35m"},
};

static const struct label warning_label = {"WARN", "\033[1;33m"};

struct terminal {
	FILE *out;
	const struct report *report;
	bool colour, verbose;
	size_t n_shown;
};

static bool wants_colour(FILE *out)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *term = getenv("TERM");

	return isatty(fileno(out)) && !(no_colour && *no_colour) &&
	       !(term && strcmp(term, "dumb") == 0);
}

static void print_label(const struct terminal *terminal, const struct label *label)
{
	if (terminal->colour)
		fprintf(terminal->out, "%s%s\033[0m ", label->colour, label->text);
	else
		fprintf(terminal->out, "%s ", label->text);
}

/* Groups are a JSON object, for its ordered hash table: each key has an array of indices. */
static void group_add(json_t *groups, const char *key, size_t index)
{
	json_t *group = json_object_get(groups, key);

	if (!group) {
		group = must(json_array());
		json_object_set_new_nocheck(groups, key, group);
	}
	json_array_append_new(group, json_integer((json_int_t)index));
}

static const struct result *group_get(const struct report *report, const json_t *group, size_t i)
{
	return report->results[json_integer_value(json_array_get(group, i))];
}

/* Ends the line with the names of a group's results, from the one at @p from. */
static void print_names(const struct terminal *terminal, const json_t *group, size_t from)
{
	size_t count = json_array_size(group);
	size_t end = terminal->verbose || count <= from + MAX_NAMES ? count : from + MAX_NAMES;

	for (size_t i = from; i < end; i++) {
		fputs(i > from ? ", " : "", terminal->out);
		print_text(terminal->out, group_get(terminal->report, group, i)->name);
	}
	if (end < count)
		fprintf(terminal->out, " and %zu more", count - end);
	fputc('\n', terminal->out);
}

static void print_heading(const struct terminal *terminal, const struct label *label,
			  const struct result *result)
{
	print_label(terminal, label);
	print_text(terminal->out, result->name);
	if (result->file) {
		fputs("  (", terminal->out);
		print_text(terminal->out, result->file);
		fputc(')', terminal->out);
	}
	fputc('\n', terminal->out);
}

static void print_passes(const struct terminal *terminal)
{
	const struct report *report = terminal->report;

	for (size_t i = 0; i < report->count; i++) {
		if (report_get_result_verdict(report, report->results[i]) == VERDICT_PASS)
			print_heading(terminal, &labels[VERDICT_PASS], report->results[i]);
	}
}

static void print_skips(const struct terminal *terminal)
{
	const struct report *report = terminal->report;
	json_t *groups = must(json_object());
	const char *reason;
	json_t *group;

	for (size_t i = 0; i < report->count; i++) {
		if (report_get_result_verdict(report, report->results[i]) == VERDICT_SKIP)
			group_add(groups, result_get_skip_reason(report->results[i]), i);
	}
	json_object_foreach(groups, reason, group) {
		print_label(terminal, &labels[VERDICT_SKIP]);
		print_text(terminal->out, reason);
		fputs(": ", terminal->out);
		print_names(terminal, group, 0);
	}
	json_decref(groups);
}

/* The order in which findings are shown. */
enum rank {
	RANK_CAUSE, /* a violation that may explain other errors */
	RANK_ERROR,
	RANK_WARNING,
	RANK_NONE, /* trouble, which goes to standard error */
};

static enum rank rank_of(const struct finding *finding)
{
	if (finding_is_trouble(finding))
		return RANK_NONE;
	if (finding->severity == SEVERITY_WARNING)
		return RANK_WARNING;
	return rule_get(finding->rule)->class == CLASS_VIOLATION && finding_can_do_harm(finding)
		       ? RANK_CAUSE
		       : RANK_ERROR;
}

/* A result's errors stay together, so those of one that has a cause all come with the causes. */
static bool is_shown_with(const struct result *result, const struct finding *finding,
			  enum rank rank)
{
	bool has_cause = false;

	if (rank_of(finding) != RANK_ERROR)
		return rank_of(finding) == rank;
	for (size_t i = 0; i < result->findings.count; i++)
		has_cause |= rank_of(&result->findings.items[i]) == RANK_CAUSE;
	return rank == (has_cause ? RANK_CAUSE : RANK_ERROR);
}

/* What the findings that are shown with @p rank say, leaving out where; NULL if there are none. */
static char *make_group_key(const struct result *result, enum rank rank)
{
	char *key = NULL;

	for (size_t i = 0; i < result->findings.count; i++) {
		const struct finding *finding = &result->findings.items[i];

		if (is_shown_with(result, finding, rank))
			text_append(&key, "%d %s\n%s\n%s\n", result->trouble, finding->kind,
				    finding->message, finding->detail ? finding->detail : "");
	}
	return key;
}

static void print_group(struct terminal *terminal, const json_t *group, enum rank rank)
{
	const struct result *result = group_get(terminal->report, group, 0);
	enum verdict verdict = report_get_result_verdict(terminal->report, result);
	bool only_warns = rank == RANK_WARNING && !terminal->report->strict;
	bool in_full = terminal->verbose || terminal->n_shown++ < MAX_IN_FULL;

	print_heading(terminal, only_warns ? &warning_label : &labels[verdict], result);
	for (enum rank turn = rank; turn < RANK_NONE; turn++) {
		for (size_t i = 0; i < result->findings.count; i++) {
			const struct finding *finding = &result->findings.items[i];

			if (rank_of(finding) != turn || !is_shown_with(result, finding, rank))
				continue;
			if (in_full)
				print_finding(terminal->out, "", finding,
					      terminal->verbose ? 0 : MAX_DETAIL_LINES);
			else
				print_finding_headline(terminal->out, "", finding);
		}
	}
	if (json_array_size(group) > 1) {
		fputs("  the same in: ", terminal->out);
		print_names(terminal, group, 1);
	}
	if (in_full)
		fputc('\n', terminal->out);
}

static void print_findings(struct terminal *terminal, enum rank rank)
{
	const struct report *report = terminal->report;
	json_t *groups = must(json_object());
	const char *unused;
	json_t *group;

	for (size_t i = 0; i < report->count; i++) {
		char *key = make_group_key(report->results[i], rank);

		if (key && terminal->verbose)
			text_replace(&key, "%zu", i);
		if (key)
			group_add(groups, key, i);
		free(key);
	}
	if (rank == RANK_WARNING)
		terminal->n_shown = 0;
	json_object_foreach(groups, unused, group)
		print_group(terminal, group, rank);
	json_decref(groups);
}

static void print_remarks(const struct terminal *terminal)
{
	const struct report *report = terminal->report;
	const char *key;
	json_t *value;

	json_object_foreach(report->section_texts, key, value)
		print_lines(terminal->out, "", json_string_value(value));
	json_object_foreach(report->notes, key, value)
		print_lines(terminal->out, "note: ", key);
	json_object_foreach(report->unchecked, key, value) {
		if (terminal->verbose || !json_is_true(value))
			print_lines(terminal->out, "unchecked: ", key);
	}
}

static void print_totals(const struct terminal *terminal, enum verdict verdict)
{
	const struct report *report = terminal->report;
	struct totals totals = report_get_totals(report);
	size_t errors = totals.verdicts[VERDICT_ERROR];

	print_label(terminal, &labels[verdict]);
	fprintf(terminal->out, "%zu passed, %zu failed, %zu skipped, %zu error%s",
		totals.verdicts[VERDICT_PASS], totals.verdicts[VERDICT_FAIL],
		totals.verdicts[VERDICT_SKIP], errors, text_plural(errors));
	if (totals.warnings)
		fprintf(terminal->out, ", %zu warning%s", totals.warnings,
			text_plural(totals.warnings));
	fprintf(terminal->out, " (%zu run%s, %.2f s, seed %ju)%s\n", totals.runs,
		text_plural(totals.runs), report_get_seconds(report), (uintmax_t)report->seed,
		report->signal	  ? ": interrupted"
		: report->partial ? ": partial"
				  : "");
}

void report_write_terminal(const struct report *report, const struct report_outputs *outputs,
			   FILE *out)
{
	struct terminal terminal = {.out = out,
				    .report = report,
				    .colour = wants_colour(out),
				    .verbose = outputs->verbose};
	enum verdict verdict = report_get_verdict(report);

	for (enum rank rank = RANK_CAUSE; rank < RANK_NONE; rank++)
		print_findings(&terminal, rank);
	if (!outputs->quiet || verdict == VERDICT_SKIP)
		print_skips(&terminal);
	if (outputs->verbose)
		print_passes(&terminal);
	if (!outputs->quiet)
		print_remarks(&terminal);
	if (!outputs->quiet || verdict != VERDICT_PASS)
		print_totals(&terminal, verdict);
}

static void print_trouble(FILE *out, const struct result *result, const struct finding *finding)
{
	bool names_file = result->file && finding->rule == RULE_BAD_INPUT;

	fputs(names_file ? "" : "clrig: ", out);
	print_text(out, finding->message);
	fputc('\n', out);
	print_lines(out, "  ", finding->detail);
	print_lines(out, "  hint: ", finding->hint);
}

void report_write_trouble(const struct report *report, FILE *out)
{
	json_t *printed = must(json_object());
	const char *shortfall = report_get_shortfall(report);

	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = report->results[i];

		for (size_t k = 0; k < result->findings.count; k++) {
			const struct finding *finding = &result->findings.items[k];

			if (!finding_is_trouble(finding) ||
			    json_object_get(printed, finding->message))
				continue;
			json_object_set_new_nocheck(printed, finding->message, json_null());
			print_trouble(out, result, finding);
		}
	}
	if (shortfall)
		fprintf(out, "clrig: %s\n", shortfall);
	json_decref(printed);
}
