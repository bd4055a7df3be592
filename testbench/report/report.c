#include "config.h"

#include "testbench/report/internal.h"

#include "util/clock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EXIT_SIGNAL_BASE 128

static char *command_line, *target;

void report_set_command(char *const *argv)
{
	for (bool is_target = false; *argv; argv++) {
		text_append_word(&command_line, *argv);
		if (is_target)
			text_append_word(&target, *argv);
		is_target |= strcmp(*argv, "--") == 0;
	}
}

bool report_is_of_target(const struct report *report)
{
	return text_equal(report->verb, "monitor") || text_equal(report->verb, "verify");
}

static char *format_now(void)
{
	char text[sizeof("2000-01-01T00:00:00Z")] = "";
	time_t now = time(NULL);
	struct tm parts;

	strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&now, &parts));
	return xstrdup(text);
}

struct report *report_new(const char *verb, uint64_t seed, bool strict)
{
	struct report *report = xmalloc(sizeof(*report));

	*report = (struct report){.verb = xstrdup(verb),
				  .command = xstrdup(command_line),
				  .target = xstrdup(target),
				  .started = format_now(),
				  .seed = seed,
				  .strict = strict,
				  .start = clock_now(),
				  .seconds = -1,
				  .notes = must(json_object()),
				  .unchecked = must(json_object()),
				  .sections = must(json_object()),
				  .section_texts = must(json_object())};
	return report;
}

static void result_free(struct result *result)
{
	free(result->name);
	free(result->file);
	findings_clear(&result->findings);
	free(result->skipped);
	json_decref(result->facts);
	free(result);
}

void report_free(struct report *report)
{
	if (!report)
		return;
	for (size_t i = 0; i < report->count; i++)
		result_free(report->results[i]);
	free(report->results);
	json_decref(report->notes);
	json_decref(report->unchecked);
	json_decref(report->sections);
	json_decref(report->section_texts);
	json_decref(report->identity);
	json_decref(report->demands);
	code_coverage_clear(&report->coverage);
	free(report->command);
	free(report->target);
	free(report->started);
	free(report->verb);
	free(report);
}

struct result *report_add(struct report *report, const char *name, const char *file)
{
	struct result *result = xcalloc(1, sizeof(*result));

	result->name = xstrdup(name ? name : "");
	result->file = xstrdup(file);
	*PUSH(report->results, report->count) = result;
	return result;
}

uint64_t report_get_seed(const struct report *report)
{
	return report->seed;
}

size_t report_count(const struct report *report)
{
	return report->count;
}

struct result *report_get(const struct report *report, size_t index)
{
	return report->results[index];
}

/* Takes @p where, which may be NULL. */
static void add_trouble(struct result *result, enum trouble trouble, char *where, char *cause)
{
	enum rule rule = trouble == TROUBLE_MACHINE ? RULE_MACHINE : RULE_BAD_INPUT;
	struct findings fresh = {0};
	struct finding *finding = findings_append(&fresh, rule, "%s", strsep(&cause, "\n"));

	finding->detail = cause && *cause ? xstrdup(cause) : NULL;
	finding->where = where;
	findings_merge(&result->findings, &fresh);
	if (trouble > result->trouble)
		result->trouble = trouble;
}

void result_set_trouble(struct result *result, enum trouble trouble, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *cause = text_vformat(format, args);
	va_end(args);

	add_trouble(result, trouble, NULL, cause);
	free(cause);
}

void result_refuse_line(struct result *result, int line, const char *cause)
{
	char *message = text_format("%s:%d: %s", result->file, line, cause);

	add_trouble(result, TROUBLE_INPUT, text_format("%s:%d", result->file, line), message);
	free(message);
}

bool finding_is_trouble(const struct finding *finding)
{
	return rule_get(finding->rule)->class == CLASS_TROUBLE;
}

const char *result_get_skip_reason(const struct result *result)
{
	return result->skipped ? result->skipped : "not run";
}

PRINTF(3, 0)
static void add_sentence(json_t *sentences, bool is_limit, const char *format, va_list args)
{
	char *text = text_vformat(format, args);
	json_t *valid = json_text(text);

	if (is_limit || !json_object_get(sentences, json_string_value(valid)))
		json_object_set_new(sentences, json_string_value(valid), json_boolean(is_limit));
	json_decref(valid);
	free(text);
}

void report_note(struct report *report, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_sentence(report->notes, false, format, args);
	va_end(args);
}

void report_unchecked(struct report *report, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_sentence(report->unchecked, false, format, args);
	va_end(args);
}

void report_limit(struct report *report, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_sentence(report->unchecked, true, format, args);
	va_end(args);
}

void report_set_section(struct report *report, const char *key, json_t *value, const char *text)
{
	json_object_set_new(report->sections, key, value);
	json_object_set_new(report->section_texts, key, json_text(text ? text : ""));
}

void report_copy_unchecked(struct report *report, const struct report *from)
{
	json_object_update_missing(report->unchecked, from->unchecked);
}

json_t *report_get_section(const struct report *report, const char *key)
{
	return json_object_get(report->sections, key);
}

void suppressions_report(const struct suppressions *suppressions, struct report *report)
{
	if (!suppressions)
		return;

	json_t *rules = must(json_array());
	char *lines = xstrdup("");
	size_t total = 0;

	for (size_t i = 0; i < suppressions->count; i++) {
		const struct suppression *item = &suppressions->items[i];
		size_t count = json_object_size(item->matched);
		char *text = text_format("%s:%s", item->kind, item->place);

		json_array_append_new(
			rules, json_pack("{s:I, s:o, s:I}", "line", (json_int_t)item->line, "rule",
					 json_text(text), "count", (json_int_t)count));
		if (count)
			text_append(&lines, "  %zu by %s\n", count, text);
		total += count;
		free(text);
	}
	text_replace(&lines, "%zu finding%s suppressed by %s\n%s", total, text_plural(total),
		     suppressions->path, lines);
	report_set_section(report, "suppressed",
			   json_pack("{s:I, s:o}", "count", (json_int_t)total, "rules", rules),
			   lines);
	free(lines);
}

void report_set_interrupted(struct report *report, int signal)
{
	report->signal = signal;
}

enum verdict report_get_result_verdict(const struct report *report, const struct result *result)
{
	if (result->trouble != TROUBLE_NONE)
		return VERDICT_ERROR;
	if (report->strict ? result->findings.count > 0 : findings_have_error(&result->findings))
		return VERDICT_FAIL;
	return result->skipped || !result->runs || result_lacks_runs(result) ? VERDICT_SKIP
									     : VERDICT_PASS;
}

struct totals report_get_totals(const struct report *report)
{
	struct totals totals = {0};

	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = report->results[i];

		totals.verdicts[report_get_result_verdict(report, result)]++;
		totals.runs += result->runs;
		totals.lacks_runs |= result_lacks_runs(result);
		for (size_t k = 0; k < result->findings.count; k++)
			totals.warnings += result->findings.items[k].severity == SEVERITY_WARNING;
		if (result->trouble > totals.trouble)
			totals.trouble = result->trouble;
	}
	return totals;
}

int report_get_exit_status(const struct report *report)
{
	struct totals totals = report_get_totals(report);

	if (totals.trouble != TROUBLE_NONE)
		return totals.trouble == TROUBLE_MACHINE ? EXIT_MACHINE : EXIT_BAD_INPUT;
	if (totals.verdicts[VERDICT_FAIL])
		return EXIT_FINDING;
	if (report->signal)
		return EXIT_SIGNAL_BASE + report->signal;
	if (report_get_shortfall(report))
		return EXIT_BAD_INPUT;
	if (totals.lacks_runs)
		return EXIT_MACHINE;
	return totals.verdicts[VERDICT_PASS] ? EXIT_PASSED : EXIT_SKIPPED;
}

enum verdict report_get_verdict(const struct report *report)
{
	switch (report_get_exit_status(report)) {
	case EXIT_PASSED:
		return VERDICT_PASS;
	case EXIT_FINDING:
		return VERDICT_FAIL;
	case EXIT_SKIPPED:
		return VERDICT_SKIP;
	default:
		return VERDICT_ERROR;
	}
}

double report_get_seconds(const struct report *report)
{
	return report->seconds < 0 ? clock_seconds_since(report->start) : report->seconds;
}

const char *report_get_shortfall(const struct report *report)
{
	if (report->signal)
		return "the run was interrupted, so this report is partial";
	if (report->partial)
		return "not every shard is here in full, so this report is partial";
	return report->count || report->shard.count ? NULL : "there was nothing to run";
}

void report_skip_runs(struct report *report, struct result *result, size_t count,
		      const char *reason)
{
	result->skipped_runs += count;
	if (count)
		report_unchecked(report, "%zu run%s of %s: %s", count, text_plural(count),
				 result->name, reason);
}

bool result_lacks_runs(const struct result *result)
{
	/* Each of these says why the work ended. */
	if (result->skipped || result->trouble || findings_have_error(&result->findings))
		return false;
	/* Warnings may have a result to themselves, for which nothing was to run. */
	if (!result->planned)
		return !result->runs && !result->skipped_runs && !result->findings.count;
	return result->runs + result->skipped_runs < result->planned;
}

/*
 * The one check that no work went missing. A verb only has to say what it planned: whatever way it
 * then loses work, the run does not pass.
 */
void report_account(struct report *report)
{
	struct totals totals = report_get_totals(report);
	bool has_failed = totals.trouble || totals.verdicts[VERDICT_FAIL];

	for (size_t i = 0; i < report->count; i++) {
		struct result *result = report->results[i];

		if (!result_lacks_runs(result))
			continue;

		const char *lack =
			result->runs ? "not all of its planned runs were judged" : "it never ran";

		if (report->signal)
			result->skipped = xstrdup("interrupted");
		else if (has_failed)
			result->skipped = text_format("%s, since the run ended early", lack);
		else
			result_set_trouble(result, TROUBLE_MACHINE, "%s: %s, for no known reason",
					   result->name, lack);
	}
}
