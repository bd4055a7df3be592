#include "config.h"

#include "testbench/report/merge/merge.h"

#include "testbench/report/merge/figures.h"
#include "testbench/report/merge/shard-set.h"
#include "testbench/report/merge/verb-rules.h"
#include "util/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct merger {
	struct report *merged;
	json_t *places;	  /* the index of each result, by its key */
	json_t *sections; /* of each shard, by its index; so are a result's facts until the end */
	json_t *demands;  /* by name and file: one that is met, or else the first */
	json_t *shards, *device_lines;
};

static char *make_key(const char *name, const char *file, size_t position)
{
	return text_format("%zu %zu %s%s", position, strlen(name), name, file ? file : "");
}

/* A new one is left to other shards until one has done something about it. */
static struct result *find_result(struct merger *merger, const char *name, const char *file,
				  size_t position)
{
	char *key = make_key(name, file, position);

	if (!json_object_get(merger->places, key)) {
		json_object_set_new(merger->places, key,
				    json_integer((json_int_t)merger->merged->count));

		struct result *result = report_add(merger->merged, name, file);

		result->position = position;
		result->skipped = xstrdup("no shard has checked it");
		result->is_elsewhere = true;
		result->facts = must(json_object());
	}

	struct result *result = merger->merged->results[json_get_count(merger->places, key)];

	free(key);
	return result;
}

/*
 * Two shards' groups at one line may differ in their members, so merge_conclude_verb() joins them.
 */
static void take_groups(struct findings *into, struct findings *from)
{
	size_t kept = 0;

	for (size_t i = 0; i < from->count; i++) {
		if (from->items[i].related.count)
			*PUSH(into->items, into->count) = from->items[i];
		else
			from->items[kept++] = from->items[i];
	}
	from->count = kept;
}

/* One shard's pass does not make up for the part that another has skipped. */
static void add_result(struct merger *merger, const char *index, struct result *part)
{
	struct result *result = find_result(merger, part->name, part->file, part->position);

	if (!part->is_elsewhere && (!result->skipped || result->is_elsewhere)) {
		result->is_elsewhere = false;
		free(result->skipped);
		result->skipped = xstrdup(part->skipped);
	}
	if (!part->is_elsewhere)
		result->planned += part->planned;
	result->runs += part->runs;
	result->skipped_runs += part->skipped_runs;
	result->seconds += part->seconds;
	if (part->trouble > result->trouble)
		result->trouble = part->trouble;
	take_groups(&result->findings, &part->findings);
	findings_merge(&result->findings, &part->findings);
	if (part->facts)
		json_object_set(result->facts, index, part->facts);
}

/* The merge has the last word on them, so what the shard said of an unmet one is dropped. */
static void add_demands(struct merger *merger, json_t *demands)
{
	json_t *demand;
	size_t i;

	json_array_foreach(demands, i, demand) {
		char *key =
			make_key(json_get_text(demand, "name"), json_get_text(demand, "file"), 0);
		char *sentence = demand_describe_open(json_get_text(demand, "complaint"));

		if (!json_object_get(merger->demands, key) ||
		    json_is_true(json_object_get(demand, "met")))
			json_object_set(merger->demands, key, demand);
		json_object_del(merger->merged->unchecked, sentence);
		free(sentence);
		free(key);
	}
}

static void add_part(struct merger *merger, const struct part *part)
{
	struct report *merged = merger->merged, *shard = part->report;
	char *index = text_format("%ju", (uintmax_t)shard->shard.index);

	json_array_append_new(merger->shards, json_pack("{s:I, s:o, s:s, s:f}", "index",
							(json_int_t)shard->shard.index, "file",
							json_text(part->path), "verdict",
							verdict_name(report_get_verdict(shard)),
							"seconds", shard->seconds));
	for (size_t i = 0; i < shard->count; i++)
		add_result(merger, index, shard->results[i]);
	merged->seconds = fmax(merged->seconds, shard->seconds);
	json_object_update(merged->notes, shard->notes);
	json_object_update(merged->unchecked, shard->unchecked);
	add_demands(merger, shard->demands);
	code_coverage_merge(&merged->coverage, &shard->coverage);
	merged->min_coverage = fmax(merged->min_coverage, shard->min_coverage);
	json_object_set(merger->sections, index, shard->sections);
	json_object_set(merger->device_lines, json_get_text(shard->section_texts, "devices"),
			json_null());
	free(index);
}

/* Where a shard has failed or skipped the result, that says more. */
static void check_demands(struct merger *merger)
{
	const char *key;
	json_t *demand;

	json_object_foreach(merger->demands, key, demand) {
		if (json_is_true(json_object_get(demand, "met")))
			continue;

		struct result *result = find_result(merger, json_get_text(demand, "name"),
						    json_get_text(demand, "file"), 0);

		if (result->is_elsewhere)
			result_set_trouble(result, TROUBLE_INPUT, "%s",
					   json_get_text(demand, "complaint"));
	}
}

/* That each shard left it to the others is no reason for a skip. */
static void unskip_unchecked(struct report *merged)
{
	for (size_t i = 0; i < merged->count; i++) {
		struct result *result = merged->results[i];

		if (result->is_elsewhere) {
			free(result->skipped);
			result->skipped = NULL;
		}
	}
}

static int by_position(const void *left, const void *right)
{
	size_t a = (*(struct result *const *)left)->position;
	size_t b = (*(struct result *const *)right)->position;

	return (a > b) - (a < b);
}

/* Those that have a position go by it; the rest follow, in the order in which they came. */
static void sort_results(struct report *merged)
{
	for (size_t i = 0; i < merged->count; i++) {
		if (!merged->results[i]->position)
			merged->results[i]->position = SIZE_MAX - merged->count + i;
	}
	if (merged->count)
		qsort(merged->results, merged->count, sizeof(*merged->results), by_position);
}

static void merge_figures(struct merger *merger, uint64_t n_shards)
{
	struct report *merged = merger->merged;
	char *text = text_format("merged: %zu of %ju shard%s\n", json_array_size(merger->shards),
				 (uintmax_t)n_shards, text_plural(n_shards));
	const char *lines;
	json_t *unused;

	for (size_t i = 0; i < merged->count; i++) {
		json_t *facts = merged->results[i]->facts;

		merged->results[i]->facts = figures_merge(facts);
		json_decref(facts);
	}
	json_object_foreach(merger->device_lines, lines, unused)
		text_append(&text, "%s", lines);
	json_object_update_new(merged->sections, figures_merge(merger->sections));
	report_set_section(merged, "shards", json_incref(merger->shards), n_shards ? text : NULL);
	free(text);
}

static struct report *merge(const struct shard_set *shard_set)
{
	const struct report *first =
		shard_set->count ? shard_set->parts->report : shard_set->complaints;
	struct report *merged = report_new(first->verb, first->seed, first->strict);
	struct merger merger = {merged,	       json_object(), json_object(),
				json_object(), json_array(),  json_object()};

	free(merged->target);
	merged->target = xstrdup(first->target);
	merged->seconds = 0;
	merged->partial = shard_set->complaints->count != 0;
	for (size_t i = 0; i < shard_set->count; i++)
		add_part(&merger, &shard_set->parts[i]);
	for (size_t i = 0; i < shard_set->complaints->count; i++)
		add_result(&merger, "", shard_set->complaints->results[i]);
	if (!merged->partial) {
		check_demands(&merger);
		unskip_unchecked(merged);
	}
	sort_results(merged);
	merge_figures(&merger, first->shard.count);
	merge_conclude_verb(merged);
	json_decref(merger.places);
	json_decref(merger.sections);
	json_decref(merger.demands);
	json_decref(merger.shards);
	json_decref(merger.device_lines);
	return merged;
}

struct report *report_merge(char *const *paths, size_t count, bool strict)
{
	struct shard_set shard_set;
	struct report *report;

	shard_set_load(&shard_set, paths, count);
	if (shard_set.count == 1 && !shard_set.parts->report->shard.count) {
		report = shard_set.parts->report;
		shard_set.count = 0;
	} else {
		report = merge(&shard_set);
	}
	report->strict |= strict;
	shard_set_clear(&shard_set);
	return report;
}
