#include "config.h"

#include "testbench/report/merge/verb-rules.h"

#include "testbench/finding/grouping.h"
#include "testbench/report/describe.h"
#include "testbench/report/mutation-score.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

/* Threads decide whether a few points show. Beyond one in this many, the builds differ. */
#define STRAY_POINTS_ONE_IN 4

typedef bool covers_fn(const struct finding *kept, const struct finding *other);

static bool is_same_kind(const struct finding *kept, const struct finding *other)
{
	return kept->severity == other->severity && text_equal(kept->kind, other->kind) &&
	       text_equal(kept->subject, other->subject) && !finding_is_trouble(kept);
}

/*
 * Which run showed what is not stored, so another shard's finding joins only a group that has it.
 */
static bool is_in_group(const struct finding *kept, const struct finding *other)
{
	if (kept->severity > other->severity || finding_is_trouble(other) || !other->where)
		return false;
	for (size_t i = 0; i < kept->related.count; i++)
		if (findings_are_same(&kept->related.items[i], other))
			return true;
	return findings_are_alike(kept, other);
}

/* Lists @p other in @p kept, unless that has its site already. */
static void add_related(struct finding *kept, struct finding *other)
{
	bool is_listed = findings_are_same(kept, other);
	char *line = NULL;

	for (size_t i = 0; i < kept->related.count; i++)
		is_listed |= findings_are_same(&kept->related.items[i], other);
	if (is_listed) {
		finding_clear(other);
		return;
	}
	describe_related(&line, other);
	text_replace(&kept->detail, "%s%s", line, kept->detail ? kept->detail : "");
	*PUSH(kept->related.items, kept->related.count) = *other;
	free(line);
}

/* The two results may be one. A stage that gives up an error has still not passed. */
static void fold(const struct result *home, struct result *other, covers_fn *covers)
{
	struct findings *findings = &other->findings;

	for (size_t i = findings->count; i-- > 0;) {
		struct finding *finding = &findings->items[i], *kept = home->findings.items;
		size_t left = home->findings.count;

		while (left && (kept == finding || !covers(kept, finding))) {
			kept++;
			left--;
		}
		if (!left)
			continue;
		if (home != other && finding->severity == SEVERITY_ERROR && !other->skipped)
			other->skipped = text_format("ran into the %s that the %s stage reports",
						     kept->kind, home->name);
		kept->count += finding->count;
		for (size_t k = 0; k < finding->related.count; k++)
			add_related(kept, &finding->related.items[k]);
		finding->related.count = 0;
		add_related(kept, finding);
		memmove(finding, finding + 1, (--findings->count - i) * sizeof(*finding));
	}
}

static void count_points(struct report *merged, struct result *result, char **text)
{
	json_t *points = json_object_get(result->facts, "points"), *point;
	size_t covered = 0, on_error_paths = 0, stray = 0;
	const char *id;

	json_object_foreach(points, id, point) {
		bool is_covered = json_is_true(json_object_get(point, "covered"));

		covered += is_covered;
		on_error_paths +=
			is_covered && json_is_true(json_object_get(point, "on_error_path"));
		stray += !json_is_true(json_object_get(point, "own"));
	}
	json_object_set_new(result->facts, "fault_points",
			    json_pack("{s:I, s:I, s:I}", "found",
				      (json_int_t)json_object_size(points), "covered",
				      (json_int_t)covered, "on_error_paths",
				      (json_int_t)on_error_paths));
	text_append(text, "%-9s %zu fault point%s, %zu of them on error paths\n", result->name,
		    covered, text_plural(covered), on_error_paths);
	if (stray)
		report_unchecked(merged,
				 "%s: %zu point%s that only another shard than their own saw",
				 result->name, stray, text_plural(stray));
	if (stray * STRAY_POINTS_ONE_IN > json_object_size(points) && !merged->partial &&
	    report_get_result_verdict(merged, result) == VERDICT_PASS)
		result_set_trouble(
			result, TROUBLE_INPUT,
			"the shards do not agree on the fault points, so %zu went unswept: give them one build, on one kind of machine",
			stray);
}

static void describe_stage(struct report *merged, struct result *result, char **text)
{
	uint64_t schedules = json_get_count(result->facts, "schedules");

	if (json_object_get(result->facts, "points"))
		count_points(merged, result, text);
	else if (result->runs)
		text_append(text, "%-9s %ju %s%s\n", result->name,
			    (uintmax_t)(schedules ? schedules : result->runs),
			    schedules ? "schedule" : "scenario",
			    text_plural(schedules ? schedules : result->runs));
}

/* A stage that some shard has marked as skipped has given its findings up to a later one. */
static void fold_stages(struct result *earlier, struct result *later)
{
	if (!earlier->skipped)
		fold(earlier, later, is_in_group);
	fold(later, earlier, is_in_group);
	fold(earlier, later, is_in_group);
}

static void conclude_verify(struct report *merged)
{
	char *text = NULL;

	for (size_t i = 0; i < merged->count; i++) {
		struct result *result = merged->results[i];

		fold(result, result, is_in_group);
		for (size_t k = 0; k < i; k++)
			fold_stages(merged->results[k], result);
	}
	for (size_t i = 0; i < merged->count; i++)
		describe_stage(merged, merged->results[i], &text);
	json_object_set_new(merged->section_texts, "stages", json_text(text));
	free(text);
}

/* A source stops at its first failure, and each shard has saved its own. */
static void conclude_stress(struct report *merged)
{
	const json_t *traffic = json_object_get(merged->sections, "traffic");
	const json_t *coverage = json_object_get(merged->sections, "coverage");

	for (size_t i = 0; i < merged->count; i++)
		fold(merged->results[i], merged->results[i], is_same_kind);
	if (traffic)
		json_object_set_new(merged->section_texts, "traffic",
				    json_sprintf("traffic: %ju requests\n",
						 (uintmax_t)json_get_count(traffic, "requests")));
	if (coverage)
		json_object_set_new(merged->section_texts, "coverage",
				    json_sprintf("sizes and concurrency: %ju of %ju cells\n",
						 (uintmax_t)json_get_count(coverage, "hit"),
						 (uintmax_t)json_get_count(coverage, "reachable")));
}

void merge_conclude_verb(struct report *merged)
{
	if (strcmp(merged->verb, "verify") == 0)
		conclude_verify(merged);
	else if (strcmp(merged->verb, "stress") == 0)
		conclude_stress(merged);
	else if (strcmp(merged->verb, "mutate") == 0)
		mutation_score_conclude(merged);
}
