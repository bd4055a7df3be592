#include "config.h"

#include "testbench/commands/mutate/mutant-report.h"

#include "util/json.h"

#include <stdlib.h>
#include <string.h>

static void add_warning(struct findings *findings, const struct mutant_set *set,
			const struct mutant *mutant)
{
	struct finding *finding =
		findings_append(findings, RULE_SURVIVING_MUTANT, "column %u: %s, and ",
				mutant->column, mutant->change);
	const struct site *frame = mutant->site;

	if (mutant->n_vectors == 1)
		text_append(&finding->message, "%s still passes",
			    set->vectors[mutant->vectors[0]].place.name);
	else if (mutant->n_vectors == 2)
		text_append(&finding->message, "both vectors that reach it still pass");
	else
		text_append(&finding->message, "all %zu vectors that reach it still pass",
			    mutant->n_vectors);
	finding->where = xstrdup(frame->where);
	finding->subject = text_format("column %u: %s", mutant->column, mutant->change);
}

/* A suppression may name its function, file or line as for any finding, or its column. */
static bool is_suppressed(struct suppressions *suppressions, const struct mutant_set *set,
			  const struct mutant *mutant)
{
	struct findings own = {0};
	struct site at_column = *mutant->site;
	char *where = text_format("%s:%u", mutant->site->where, mutant->column);

	at_column.where = where;
	add_warning(&own, set, mutant);

	const struct site *frames[] = {mutant->site, &at_column};
	struct finding finding = *own.items;

	finding.sides = (struct event_sites){
		&(struct event_site){.where = finding.where, .backtrace = {frames, 2}}, 1};

	bool matches = suppressions_match(suppressions, &finding);

	findings_clear(&own);
	free(where);
	return matches;
}

static json_t *describe(const struct mutant_set *set, const struct mutant *mutant,
			const char *status)
{
	json_t *json = json_pack("{s:i, s:i, s:s, s:s}", "line", mutant->site->line, "column",
				 mutant->column, "change", mutant->change, "status", status);

	if (*mutant->original)
		json_object_update_new(json, json_pack("{s:s, s:s}", "original", mutant->original,
						       "replacement", mutant->replacement));
	if (mutant->outcome.state == MUTANT_KILLED)
		json_object_update_new(
			json, json_pack("{s:o, s:s}", "killed_by",
					json_text(set->vectors[mutant->outcome.vector].place.name),
					"kind", rule_name(mutant->outcome.rule)));
	return json;
}

/* @return the name of its count in the section */
static const char *get_status(struct suppressions *suppressions, const struct mutant_set *set,
			      const struct mutant *mutant)
{
	if (mutant->outcome.state == MUTANT_KILLED)
		return "killed";
	if (mutant->outcome.state == MUTANT_UNTRIED && mutant->n_vectors)
		return "untried";
	if (is_suppressed(suppressions, set, mutant))
		return "equivalent";
	return mutant->n_vectors ? "survived" : "unreached";
}

static struct result *add_result(struct report *report, const struct site *site)
{
	char *file =
		text_format("%.*s", (int)(strrchr(site->where, ':') - site->where), site->where);
	char *name = text_format("mutants of %s", file);
	struct result *result = report_add(report, name, NULL);

	result->facts = json_pack("{s:[]}", "changes");
	free(name);
	free(file);
	return result;
}

static bool is_same_file(const struct site *a, const struct site *b)
{
	return text_equal(a->path, b->path) &&
	       strncmp(a->where, b->where, strrchr(a->where, ':') + 1 - a->where) == 0;
}

static void count(json_t *counts, const char *key)
{
	json_object_set_new(counts, key, json_integer((json_int_t)json_get_count(counts, key) + 1));
}

void mutants_report(const struct mutant_set *set, struct suppressions *suppressions,
		    struct report *report)
{
	json_t *counts = json_pack("{s:i, s:i, s:i, s:i, s:i}", "total", 0, "killed", 0, "survived",
				   0, "unreached", 0, "equivalent", 0);
	struct result *result = NULL;

	for (size_t i = 0; i < set->count; i++) {
		const struct mutant *mutant = &set->mutants[i];
		const char *status = get_status(suppressions, set, mutant);

		if (!result || !is_same_file(mutant[-1].site, mutant->site))
			result = add_result(report, mutant->site);
		result->planned++;
		result->runs += strcmp(status, "untried") != 0;
		json_array_append_new(json_object_get(result->facts, "changes"),
				      describe(set, mutant, status));
		count(counts, status);
		if (strcmp(status, "equivalent") != 0)
			count(counts, "total");
		if (strcmp(status, "survived") == 0)
			add_warning(&result->findings, set, mutant);
	}
	report_set_section(report, "mutants", counts, NULL);
}
