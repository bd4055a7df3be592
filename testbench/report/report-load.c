#include "config.h"

#include "testbench/report/report-load.h"

#include "testbench/report/internal.h"
#include "util/file.h"
#include "util/json.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_BYTES ((size_t)2 << 30)
#define UTF8_MARK "\xef\xbb\xbf"

/* The rest are a verb's own: sections, and a result's facts. */
static const char *const report_keys[] = {
	"clrig",  "verb",    "verdict", "seed",	   "strict",	"interrupted", "partial",
	"signal", "seconds", "totals",	"notes",   "unchecked", "summaries",   "results",
	"shard",  "limits",  "command", "started", "target",	NULL,
};
static const char *const result_keys[] = {"name",    "file",	     "verdict",	 "reason",
					  "seconds", "runs",	     "findings", "position",
					  "planned", "skipped_runs", NULL};

static json_t *copy_others(json_t *object, const char *const *keys)
{
	json_t *others = must(json_copy(object));

	while (*keys)
		json_object_del(others, *keys++);
	return others;
}

static enum trouble find_trouble(const struct findings *findings)
{
	enum trouble trouble = TROUBLE_NONE;

	for (size_t i = 0; i < findings->count && trouble != TROUBLE_MACHINE; i++) {
		if (finding_is_trouble(&findings->items[i]))
			trouble = findings->items[i].rule == RULE_MACHINE ? TROUBLE_MACHINE
									  : TROUBLE_INPUT;
	}
	return trouble;
}

static int read_result(struct report *report, json_t *object, char **error)
{
	const char *name, *verdict;
	json_int_t runs;
	json_error_t why;

	if (json_unpack_ex(object, &why, 0, "{s:s, s:s, s:I, s:[]}", "name", &name, "verdict",
			   &verdict, "runs", &runs, "findings") < 0)
		return FAIL(error, "result %zu: %s", report->count + 1, why.text);

	struct result *result = report_add(report, name, json_get_text(object, "file"));

	findings_from_json(&result->findings, json_object_get(object, "findings"));
	result->runs = runs > 0 ? (size_t)runs : 0;
	result->planned = json_get_count(object, "planned");
	result->skipped_runs = json_get_count(object, "skipped_runs");
	result->seconds = json_number_value(json_object_get(object, "seconds"));
	result->position = json_get_count(object, "position");
	result->skipped = xstrdup(json_get_text(object, "reason"));
	result->is_elsewhere = text_equal(result->skipped, REASON_ELSEWHERE);
	result->trouble = find_trouble(&result->findings);
	result->facts = copy_others(object, result_keys);
	if (strcmp(verdict, verdict_name(report_get_result_verdict(report, result))) != 0)
		return FAIL(error, "the verdict of %s does not follow from its findings and runs",
			    name);
	return 0;
}

static int read_shard(struct report *report, json_t *object, char **error)
{
	json_int_t index, count;
	json_t *demand;
	json_error_t why;
	size_t i;

	if (json_unpack_ex(object, &why, 0, "{s:I, s:I, s:{}, s:[]}", "index", &index, "count",
			   &count, "run", "demands") < 0)
		return FAIL(error, "shard: %s", why.text);
	if (index < 1 || index > count || count > SHARD_MAX)
		return FAIL(error, "there is no shard %lld/%lld", index, count);
	report->shard = (struct shard){(uint64_t)index, (uint64_t)count};
	report->identity = json_incref(json_object_get(object, "run"));
	report->demands = json_incref(json_object_get(object, "demands"));
	json_array_foreach(report->demands, i, demand) {
		if (!json_get_text(demand, "name") || !json_get_text(demand, "complaint"))
			return FAIL(error, "shard: a demand lacks its name or its complaint");
	}
	return 0;
}

static void read_sentences(json_t *sentences, const json_t *array, bool are_limits)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		json_object_set_new(sentences, json_string_value(json_array_get(array, i)),
				    json_boolean(are_limits));
}

static void read_remarks(struct report *report, json_t *root)
{
	json_int_t signal = json_integer_value(json_object_get(root, "signal"));
	json_t *text;
	const char *key;

	if (json_is_true(json_object_get(root, "interrupted")))
		report->signal = signal > 0 && signal < NSIG ? (int)signal : SIGINT;
	report->partial = json_is_true(json_object_get(root, "partial"));
	report->seconds = json_number_value(json_object_get(root, "seconds"));
	read_sentences(report->notes, json_object_get(root, "notes"), false);
	read_sentences(report->unchecked, json_object_get(root, "unchecked"), false);
	read_sentences(report->unchecked, json_object_get(root, "limits"), true);
	free(report->command);
	free(report->started);
	free(report->target);
	report->target = xstrdup(json_get_text(root, "target"));
	report->command = xstrdup(json_get_text(root, "command"));
	report->started = xstrdup(json_get_text(root, "started"));
	json_object_update_new(report->sections, copy_others(root, report_keys));
	json_object_foreach(json_object_get(root, "summaries"), key, text) {
		if (json_is_string(text))
			json_object_set(report->section_texts, key, text);
	}
}

static int read_body(struct report *report, json_t *root, char **error)
{
	json_t *shard = json_object_get(root, "shard"), *result;
	size_t i;

	read_remarks(report, root);
	if (report_load_coverage(report, error) < 0)
		return -1;
	if (shard && read_shard(report, shard, error) < 0)
		return -1;
	json_array_foreach(json_object_get(root, "results"), i, result) {
		if (read_result(report, result, error) < 0)
			return -1;
	}

	json_t *totals = report_describe_totals(report), *total;
	const char *key;
	int rc = 0;

	json_object_foreach(totals, key, total) {
		if (!json_equal(total, json_object_get(json_object_get(root, "totals"), key)))
			rc = FAIL(error, "its total of `%s` does not follow from its results", key);
	}
	json_decref(totals);
	if (rc == 0 &&
	    !text_equal(json_get_text(root, "verdict"), verdict_name(report_get_verdict(report))))
		rc = FAIL(error, "its verdict does not follow from its results");
	return rc;
}

static struct report *read_report(json_t *root, char **error)
{
	json_int_t format, seed;
	const char *verb;
	int strict;
	json_error_t why;

	if (json_unpack(root, "{s:I}", "clrig", &format) == 0 && format > JSON_FORMAT) {
		text_replace(error, "it has format %lld, which needs a later clrig", format);
		return NULL;
	}
	if (json_unpack_ex(root, &why, 0, "{s:I, s:s, s:I, s:b, s:[]}", "clrig", &format, "verb",
			   &verb, "seed", &seed, "strict", &strict, "results") < 0) {
		text_replace(error, "%s", why.text);
		return NULL;
	}

	struct report *report = report_new(verb, (uint64_t)seed, strict);

	if (read_body(report, root, error) == 0)
		return report;
	report_free(report);
	return NULL;
}

struct report *report_load(const char *path, char **error)
{
	size_t size;
	char *text = file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, MAX_BYTES, &size);

	if (!text) {
		text_replace(error, "%s: %m", path);
		return NULL;
	}

	size_t mark = text_starts_with(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
	json_error_t why;
	json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &why);
	struct report *report = root ? read_report(root, error) : NULL;

	if (!size)
		text_replace(error, "%s: empty, as the report of a shard is until it ends", path);
	else if (!root)
		text_replace(error, "%s:%d: not a JSON report: %s", path, why.line, why.text);
	else if (!report)
		text_replace(error, "%s: not a report that can be read: %s", path, *error);
	json_decref(root);
	free(text);
	return report;
}

bool report_file_is_shard(const char *path)
{
	struct stat status;
	json_t *root = path && stat(path, &status) == 0 && S_ISREG(status.st_mode)
			       ? json_load_file(path, 0, NULL)
			       : NULL;
	bool is_shard = json_object_get(root, "shard") != NULL;

	json_decref(root);
	return is_shard;
}
