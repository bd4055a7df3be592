#include "config.h"

#include "testbench/commands/mutate/mutant-set.h"

#include "testbench/commands/mutate/survey-task.h"
#include "testbench/finding/source-search.h"
#include "util/file.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SOURCE_BYTES (16 << 20)

struct gathering {
	struct mutant_set *set;
	json_t *indexes;   /* of each mutant, by its file, line and id */
	json_t *names;	   /* of each file, by its path */
	char *path, *text; /* of the file that was read last */
};

/* A source that is written inside a vector is indented there. */
static unsigned int find_column(struct gathering *gathering, const struct site *site,
				const json_t *listed)
{
	const char *text = json_get_text(listed, "text"), *line, *found;

	if (!text_equal(gathering->path, site->path)) {
		free(gathering->path);
		free(gathering->text);
		gathering->path = xstrdup(site->path);
		gathering->text = site->path ? file_read(site->path, MAX_SOURCE_BYTES, NULL) : NULL;
	}
	line = gathering->text ? source_find_line(gathering->text, site->line) : NULL;
	found = line ? memmem(line, strcspn(line, "\n"), text, strlen(text)) : NULL;
	return json_get_count(listed, "column") + (found ? found - line : 0);
}

/* Vectors may name one file in several ways, and the first stands for all. */
static const struct site *find_site(struct gathering *gathering, const json_t *listed)
{
	const char *where = json_get_text(listed, "where") ?: "<unknown>:0";
	const char *path = json_get_text(listed, "path");
	json_t *name = path ? json_object_get(gathering->names, path) : NULL;

	name = name ? json_incref(name) : json_stringn(where, strrchr(where, ':') - where);
	if (path)
		json_object_set(gathering->names, path, name);

	struct site site = {.function = json_get_text(listed, "function"),
			    .path = path,
			    .line = json_get_count(listed, "line")};
	char *own = text_format("%s:%u", json_string_value(name), site.line);

	site.where = own;

	const struct site *kept = site_intern(&site);

	free(own);
	json_decref(name);
	return kept;
}

/* Notes its "index" in @p listed. */
static void add_mutant(struct gathering *gathering, json_t *listed)
{
	struct mutant_set *set = gathering->set;
	const struct site *site = find_site(gathering, listed);
	uint64_t id = json_get_count(listed, "id");
	char *key = text_format("%jx %u %s", (uintmax_t)id, site->line, site->path ?: site->where);

	if (!json_object_get(gathering->indexes, key)) {
		json_object_set_new_nocheck(gathering->indexes, key,
					    json_integer((json_int_t)set->count));
		*PUSH(set->mutants, set->count) = (struct mutant){
			.id = id,
			.site = site,
			.column = find_column(gathering, site, listed),
			.change = json_get_text(listed, "change"),
			.original = json_get_text(listed, "original"),
			.replacement = json_get_text(listed, "replacement"),
		};
	}
	json_object_set(listed, "index", json_object_get(gathering->indexes, key));
	free(key);
}

/* Lists come in the order of the threads, so the vectors are gone through again for them. */
static void add_mutants(struct gathering *gathering, json_t *survey)
{
	const char *program;
	json_t *unused, *listed;
	size_t i;

	json_object_foreach(json_object_get(survey, "reached"), program, unused) {
		json_array_foreach(json_object_get(gathering->set->lists, program), i, listed) {
			if (json_object_get(listed, "index"))
				break;
			add_mutant(gathering, listed);
		}
	}
}

static void note_reach(struct mutant_set *set, size_t vector, json_t *survey)
{
	const char *program;
	json_t *reached, *listed;
	size_t i;

	json_object_foreach(json_object_get(survey, "reached"), program, reached) {
		json_array_foreach(json_object_get(set->lists, program), i, listed) {
			struct mutant *mutant = &set->mutants[json_get_count(listed, "index")];

			if (json_string_value(reached)[json_get_count(listed, "counter")] == '1' &&
			    (!mutant->n_vectors ||
			     mutant->vectors[mutant->n_vectors - 1] != vector))
				*PUSH(mutant->vectors, mutant->n_vectors) = vector;
		}
	}
}

/* A warning that only --strict fails is no reason to do without the vector. */
static bool has_passed(const struct result *result)
{
	return !result->trouble && !result->skipped && !findings_have_error(&result->findings) &&
	       !json_object_get(result->facts, "xfail");
}

static void add_vector(struct mutant_set *set, const struct result *result, json_t *survey)
{
	note_reach(set, set->n_vectors, survey);
	*PUSH(set->vectors, set->n_vectors) = (struct baseline){
		.place = {result->file, result->name, json_get_count(survey, "entry")},
		.is_call = json_is_true(json_object_get(survey, "is_call")),
		.work = json_get_count(survey, "work"),
		.warnings = result->findings,
	};
}

/* A call needs the driver to start again. */
static int compare_costs(const void *left, const void *right, void *context)
{
	const struct baseline *a = (struct baseline *)context + *(const size_t *)left;
	const struct baseline *b = (struct baseline *)context + *(const size_t *)right;

	if (a->is_call != b->is_call)
		return a->is_call - b->is_call;
	return a->work != b->work ? (a->work > b->work) - (a->work < b->work) : (a > b) - (a < b);
}

static int compare_places(const void *left, const void *right)
{
	const struct mutant *a = left, *b = right;
	int order = strcmp(a->site->path ?: "", b->site->path ?: "");

	return order ?: strverscmp(a->site->where, b->site->where)
		     ?: (int)a->column - (int)b->column ?: strcmp(a->change, b->change);
}

static void sort_and_keep(struct mutant_set *set, struct shard shard)
{
	size_t kept = 0;

	if (set->count)
		qsort(set->mutants, set->count, sizeof(*set->mutants), compare_places);
	for (size_t i = 0; i < set->count; i++) {
		struct mutant mutant = set->mutants[i];

		if (mutant.n_vectors)
			qsort_r(mutant.vectors, mutant.n_vectors, sizeof(size_t), compare_costs,
				set->vectors);
		if (shard_owns(shard, i))
			set->mutants[kept++] = mutant;
		else
			free(mutant.vectors);
	}
	set->count = kept;
}

void mutant_set_gather(struct mutant_set *set, struct report *report, struct shard shard)
{
	struct gathering gathering = {set, .indexes = must(json_object()),
				      .names = must(json_object())};

	*set = (struct mutant_set){.lists = must(json_object())};
	for (size_t i = 0; i < report_count(report); i++)
		json_object_update_missing(
			set->lists,
			json_object_get(json_object_get(report_get(report, i)->facts, SURVEY_FACT),
					"lists"));
	for (size_t i = 0; i < report_count(report); i++) {
		struct result *result = report_get(report, i);
		json_t *survey = json_object_get(result->facts, SURVEY_FACT);

		add_mutants(&gathering, survey);
		if (survey && has_passed(result))
			add_vector(set, result, survey);
		json_object_del(result->facts, SURVEY_FACT);
	}
	sort_and_keep(set, shard);
	json_decref(gathering.names);
	json_decref(gathering.indexes);
	free(gathering.path);
	free(gathering.text);
}

void mutant_set_clear(struct mutant_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		free(set->mutants[i].vectors);
	free(set->mutants);
	free(set->vectors);
	json_decref(set->lists);
}
