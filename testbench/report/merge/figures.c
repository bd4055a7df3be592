#include "config.h"

#include "testbench/report/merge/figures.h"

#include "util/json.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TIMELINES 16

/* A rule gets an object with each shard's value under its index, and gives a new reference. */
typedef json_t *rule_fn(json_t *values);

static json_t *first(json_t *values)
{
	return json_incref(json_object_iter_value(json_object_iter(values)));
}

static json_t *sum(json_t *values)
{
	uint64_t whole = 0;
	double real = 0;
	bool is_real = false;
	const char *index;
	json_t *value;

	json_object_foreach(values, index, value) {
		whole += (uint64_t)json_integer_value(value);
		real += json_number_value(value);
		is_real |= json_is_real(value);
	}
	return is_real ? json_real(real) : json_integer((json_int_t)whole);
}

static json_t *mean(json_t *values)
{
	json_t *total = sum(values);
	double average = json_number_value(total) / (double)json_object_size(values);

	json_decref(total);
	return json_real(average);
}

static json_t *largest(json_t *values)
{
	json_t *value, *best = NULL;
	const char *index;

	json_object_foreach(values, index, value) {
		if (!best || json_number_value(value) > json_number_value(best))
			best = value;
	}
	return json_incref(best);
}

static json_t *any(json_t *values)
{
	bool found = false;
	const char *index;
	json_t *value;

	json_object_foreach(values, index, value)
		found |= json_is_true(value);
	return json_boolean(found);
}

/*
 * Such a hash is the sum of those of the units of work, so it shows that none is lost or doubled.
 */
static json_t *sum_of_hashes(json_t *values)
{
	uint64_t total = 0;
	const char *index;
	json_t *value;

	json_object_foreach(values, index, value)
		total += json_is_string(value) ? strtoull(json_string_value(value), NULL, 16) : 0;
	return json_sprintf("%016" PRIx64, total);
}

static json_t *list_values(json_t *object)
{
	json_t *list = json_array(), *value;
	const char *key;

	json_object_foreach(object, key, value)
		json_array_append(list, value);
	json_decref(object);
	return list;
}

static json_t *each_item_once(json_t *values)
{
	json_t *items = json_object(), *list, *item;
	const char *index;
	size_t i;

	json_object_foreach(values, index, list) {
		json_array_foreach(list, i, item) {
			char *key = must(json_dumps(item, JSON_ENCODE_ANY));

			json_object_set(items, key, item);
			free(key);
		}
	}
	return list_values(items);
}

/* They hold counts, so each says whose it is. */
static json_t *phrases(json_t *values)
{
	json_t *all = json_array(), *list, *phrase, *sole = NULL;
	const char *index;
	size_t i, speakers = 0;

	json_object_foreach(values, index, list) {
		sole = json_array_size(list) && !speakers++ ? list : sole;
		json_array_foreach(list, i, phrase) {
			if (json_is_string(phrase))
				json_array_append_new(all, json_sprintf("shard %s: %s", index,
									json_string_value(phrase)));
		}
	}
	if (speakers != 1)
		return all;
	json_decref(all);
	return json_incref(sole);
}

/* Turns INDEX: MEMBER into MEMBER: INDEX. */
static json_t *transpose(json_t *shards)
{
	json_t *members = json_object(), *object, *value;
	const char *index, *key;

	json_object_foreach(shards, index, object) {
		json_object_foreach(object, key, value) {
			if (!json_object_get(members, key))
				json_object_set_new(members, key, json_object());
			json_object_set(json_object_get(members, key), index, value);
		}
	}
	return members;
}

static json_t *each_member(json_t *values, rule_fn *rule)
{
	json_t *members = transpose(values), *value;
	const char *key;

	json_object_foreach(members, key, value)
		json_object_set_new(members, key, rule(value));
	return members;
}

static json_t *merge_each(json_t *values)
{
	return each_member(values, figures_merge);
}

static json_t *sum_each(json_t *values)
{
	return each_member(values, sum);
}

static json_t *largest_each(json_t *values)
{
	return each_member(values, largest);
}

static json_t *any_each(json_t *values)
{
	return each_member(values, any);
}

static json_t *fault_points(json_t *values)
{
	return each_member(values, any_each);
}

static void add_cells(json_t *cells, json_t *list)
{
	json_t *cell;
	size_t i;

	json_array_foreach(list, i, cell) {
		json_t *merged = json_is_object(cell) ? json_copy(cell) : json_object();

		json_object_del(merged, "requests");

		char *key = must(json_dumps(merged, JSON_SORT_KEYS));
		uint64_t requests = json_get_count(cell, "requests") +
				    json_get_count(json_object_get(cells, key), "requests");

		json_object_set_new(merged, "requests", json_integer((json_int_t)requests));
		json_object_set_new(cells, key, merged);
		free(key);
	}
}

static json_t *coverage(json_t *values)
{
	json_t *cells = json_object(), *hit = json_array(), *holes = json_array(), *value;
	const char *key;

	json_object_foreach(values, key, value) {
		add_cells(cells, json_object_get(value, "cells"));
		add_cells(cells, json_object_get(value, "holes"));
	}
	json_object_foreach(cells, key, value)
		json_array_append(json_get_count(value, "requests") ? hit : holes, value);
	value = json_pack("{s:I, s:I, s:o, s:o}", "hit", (json_int_t)json_array_size(hit),
			  "reachable", (json_int_t)json_object_size(cells), "cells", hit, "holes",
			  holes);
	json_decref(cells);
	return value;
}

/* Those of failures come first. */
static json_t *timelines(json_t *values)
{
	json_t *all = each_item_once(values), *kept = json_array(), *timeline;
	size_t i;

	for (int passed = 0; passed <= 1; passed++) {
		json_array_foreach(all, i, timeline) {
			if (passed == !json_object_get(timeline, "failure") &&
			    json_array_size(kept) < MAX_TIMELINES)
				json_array_append(kept, timeline);
		}
	}
	json_decref(all);
	return kept;
}

static const struct {
	const char *key;
	rule_fn *rule;
} rules[] = {
	{"devices", each_item_once},
	{"times", each_item_once},
	{"configurations", sum_each},
	{"simulator", sum_each},
	{"concurrency", figures_merge},
	{"threads", first},
	{"peak", largest},
	{"mean", mean},
	{"histogram", sum_each},
	{"timeline", first},
	{"timelines", timelines},

	{"stimulus", sum_of_hashes},
	{"failure", first},
	{"xfail", first},
	{"traffic", figures_merge},
	{"workloads", merge_each},
	{"requests", sum},
	{"throughput", sum},
	{"cycles", sum},
	{"seconds", largest},
	{"latency", largest_each},
	{"faults", figures_merge},
	{"rate", first},
	{"injected", sum},
	{"failed_requests", sum},
	{"coverage", coverage},

	{"mutants", sum_each},
	{"min_score", first},
	{"changes", each_item_once},

	{"stages", each_item_once},
	{"covered", phrases},
	{"left_out", each_item_once},
	{"points", fault_points},
	{"schedules", sum},
	{"with_faults", sum},
	{"uncontrolled", sum},
	{"steered", sum},
	{"accesses", sum},
	{"digest", sum_of_hashes},
	{"schedule", first},
	{"first_failure", first},
	{"fell_back", first},
};

static rule_fn *find_rule(const char *key, json_t *values)
{
	if (json_object_size(values) == 1)
		return first;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		if (strcmp(rules[i].key, key) == 0)
			return rules[i].rule;
	}
	return NULL;
}

json_t *figures_merge(json_t *shards)
{
	json_t *members = transpose(shards), *merged = json_object(), *apart = json_object(),
	       *values;
	const char *key;

	json_object_foreach(members, key, values) {
		rule_fn *rule = find_rule(key, values);

		if (rule)
			json_object_set_new(merged, key, rule(values));
		else
			json_object_set(apart, key, values);
	}
	if (json_object_size(apart))
		json_object_set(merged, "by_shard", apart);
	json_decref(apart);
	json_decref(members);
	return merged;
}
