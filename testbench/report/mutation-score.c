#include "config.h"

#include "testbench/report/mutation-score.h"

#include "testbench/report/internal.h"
#include "util/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINES_NAMED 8

static int compare_lines(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void list_unreached(struct report *report, const struct result *result)
{
	uint64_t *lines = NULL;
	size_t count = 0, named = 0, i;
	json_t *change;
	char *text = NULL;

	json_array_foreach(json_object_get(result->facts, "changes"), i, change)
		if (text_equal(json_get_text(change, "status"), "unreached"))
			*PUSH(lines, count) = json_get_count(change, "line");
	if (!count)
		return;
	qsort(lines, count, sizeof(*lines), compare_lines);
	for (i = 0; i < count; i++)
		if ((!i || lines[i] != lines[i - 1]) && named++ < MAX_LINES_NAMED)
			text_append(&text, "%s%ju", i ? ", " : "", (uintmax_t)lines[i]);
	if (named > MAX_LINES_NAMED)
		text_append(&text, " and %zu more", named - MAX_LINES_NAMED);
	report_unchecked(report, "%zu of the %s, which no vector that passes reaches: line%s %s",
			 count, result->name, text_plural(named), text);
	free(text);
	free(lines);
}

static char *describe_counts(const json_t *counts, double score)
{
	static const char *const others[] = {"survived", "unreached", "untried"};
	char *text = text_format(
		"mutants: %ju of %ju killed (%g%%)", (uintmax_t)json_get_count(counts, "killed"),
		(uintmax_t)json_get_count(counts, "total"), floor(10 * score) / 10);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (json_get_count(counts, others[i]))
			text_append(&text, ", %ju %s", (uintmax_t)json_get_count(counts, others[i]),
				    others[i]);
	if (json_get_count(counts, "equivalent"))
		text_append(&text, "; %ju more marked as equivalent",
			    (uintmax_t)json_get_count(counts, "equivalent"));
	text_append(&text, "\n");
	return text;
}

void mutation_score_conclude(struct report *report)
{
	json_t *counts = report_get_section(report, "mutants");
	double least = json_number_value(report_get_section(report, MUTATION_MIN_SCORE));
	uint64_t total = json_get_count(counts, "total"), killed = json_get_count(counts, "killed");
	double score = total ? 100.0 * (double)killed / (double)total : 0;

	if (!counts)
		return;

	char *text = describe_counts(counts, score);

	report_set_section(report, "mutants", json_incref(counts), total ? text : NULL);
	free(text);
	if (report->shard.count || report->partial || json_get_count(counts, "untried"))
		return;
	for (size_t i = 0; i < report->count; i++)
		list_unreached(report, report->results[i]);
	if (!total)
		report_unchecked(report, "mutants: no vector launched a kernel that has any");
	if (score >= least)
		return;

	struct result *result = report_add(report, "mutation score", NULL);

	result->runs = 1;
	findings_append(&result->findings, RULE_LOW_MUTATION_SCORE,
			"%ju of %ju mutants were killed, %g%%, and --min-score asks for %g%%",
			(uintmax_t)killed, (uintmax_t)total, floor(10 * score) / 10, least);
}
