#include "config.h"

#include "testbench/report/internal.h"

#include <math.h>

static const char *const verdict_names[] = {
	[VERDICT_PASS] = "pass",
	[VERDICT_FAIL] = "fail",
	[VERDICT_SKIP] = "skip",
	[VERDICT_ERROR] = "error",
};

const char *verdict_name(enum verdict verdict)
{
	return verdict_names[verdict];
}

static double round_seconds(double seconds)
{
	return round(seconds * 1e6) / 1e6;
}

static json_t *result_to_json(const struct report *report, const struct result *result)
{
	enum verdict verdict = report_get_result_verdict(report, result);
	const char *reason = verdict == VERDICT_SKIP ? result_get_skip_reason(result) : NULL;
	json_t *object = must(json_pack(
		"{s:o, s:o?, s:s, s:o*, s:f, s:I, s:o}", "name", json_text(result->name), "file",
		json_text(result->file), "verdict", verdict_names[verdict], "reason",
		json_text(reason), "seconds", round_seconds(result->seconds), "runs",
		(json_int_t)result->runs, "findings", findings_to_json(&result->findings)));

	if (result->planned)
		json_object_set_new(object, "planned", json_integer((json_int_t)result->planned));
	if (result->skipped_runs)
		json_object_set_new(object, "skipped_runs",
				    json_integer((json_int_t)result->skipped_runs));
	if (report->shard.count && result->position)
		json_object_set_new(object, "position", json_integer((json_int_t)result->position));
	if (result->facts)
		json_object_update_missing(object, result->facts);
	return object;
}

static json_t *results_to_json(const struct report *report)
{
	json_t *array = must(json_array());

	for (size_t i = 0; i < report->count; i++)
		json_array_append_new(array, result_to_json(report, report->results[i]));
	return array;
}

json_t *report_describe_totals(const struct report *report)
{
	struct totals totals = report_get_totals(report);

	return json_pack(
		"{s:I, s:I, s:I, s:I, s:I}", "passed", (json_int_t)totals.verdicts[VERDICT_PASS],
		"failed", (json_int_t)totals.verdicts[VERDICT_FAIL], "skipped",
		(json_int_t)totals.verdicts[VERDICT_SKIP], "errors",
		(json_int_t)totals.verdicts[VERDICT_ERROR], "runs", (json_int_t)totals.runs);
}

static json_t *sentences_to_json(json_t *sentences, bool only_limits)
{
	json_t *array = must(json_array());
	const char *sentence;
	json_t *is_limit;

	json_object_foreach(sentences, sentence, is_limit) {
		if (!only_limits || json_is_true(is_limit))
			json_array_append_new(array, json_string(sentence));
	}
	return array;
}

static json_t *summaries_to_json(const struct report *report)
{
	json_t *summaries = must(json_object()), *text;
	const char *key;

	json_object_foreach(report->section_texts, key, text) {
		if (json_string_length(text))
			json_object_set(summaries, key, text);
	}
	return summaries;
}

json_t *report_to_json(const struct report *report)
{
	json_t *root = must(json_pack(
		"{s:i, s:s, s:o*, s:o*, s:s, s:I, s:b, s:b, s:b, s:o*, s:o*, s:f, s:o, s:o, s:o, s:o, s:o, s:o}",
		"clrig", JSON_FORMAT, "verb", report->verb, "command", json_text(report->command),
		"started", json_text(report->started), "verdict",
		verdict_names[report_get_verdict(report)], "seed", (json_int_t)report->seed,
		"strict", report->strict, "interrupted", report->signal != 0, "partial",
		report->signal || report->partial, "signal",
		report->signal ? json_integer(report->signal) : NULL, "shard",
		report_describe_shard(report), "seconds", round_seconds(report_get_seconds(report)),
		"totals", report_describe_totals(report), "notes",
		sentences_to_json(report->notes, false), "unchecked",
		sentences_to_json(report->unchecked, false), "limits",
		sentences_to_json(report->unchecked, true), "summaries", summaries_to_json(report),
		"results", results_to_json(report)));

	if (report->target && report_is_of_target(report))
		json_object_set_new(root, "target", json_text(report->target));
	json_object_update_missing(root, report->sections);
	return root;
}

void report_write_json(const struct report *report, FILE *out)
{
	json_t *root = report_to_json(report);

	json_dumpf(root, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(root);
}
