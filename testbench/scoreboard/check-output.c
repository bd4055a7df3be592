#include "config.h"

#include "testbench/scoreboard/check-output.h"

#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/picture.h"
#include "testbench/scoreboard/unwritten.h"
#include "testbench/scoreboard/value.h"
#include "testbench/scoreboard/vector-finding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDING 1e-4 /* a relative error that another order of operations may cause */
#define MAX_LISTED 8

struct check {
	const struct vector *vector;
	size_t index;
	const struct expectation *expectation;
	const char *name; /* of the buffer */
	const struct outcome *first, *second;
	struct findings *findings;
};

/* The elements that nothing wrote. */
struct gaps {
	size_t count;
	bool *written; /* the checked elements that remain; NULL while there is no gap */
	char *list;    /* of the first few runs of them */
	size_t n_runs;
};

/* Takes the strings of @p difference. */
static struct finding *add_finding(const struct check *check, enum rule rule,
				   struct difference *difference)
{
	struct finding *finding =
		vector_finding_add(check->findings, check->vector, check->expectation->line,
				   check->name, rule, "%s", difference->message);

	if (check->expectation->advisory)
		finding->severity = SEVERITY_WARNING;
	finding->detail = xstrdup(difference->detail);
	difference_clear(difference);
	vector_finding_add_step(finding, check->vector, check->expectation);
	return finding;
}

static bool starts_with_poison(const struct vector *vector)
{
	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (!vector->buffers[i].array.data &&
		    (!vector->job ||
		     clrig_job_get_buffer(vector->job, i)->kind != CLRIG_BUFFER_VIEW))
			return true;
	}
	return false;
}

/*
 * Kernels, copies and swaps move poison about, so any buffer may hold some if one starts with it.
 */
static size_t find_poison(const struct vector *vector, const struct poison_search *search)
{
	/* The shorter search goes first, or many small buffers would take quadratic time. */
	if (search->array->count < vector->n_buffers && poison_find(search, 0) == CLRIG_NONE)
		return CLRIG_NONE;
	return starts_with_poison(vector) ? poison_find(search, 0) : CLRIG_NONE;
}

static bool length_is_poison(const struct vector *vector, const struct outcome *outcome,
			     size_t index)
{
	if (vector->expectations[index].length_buffer == CLRIG_NONE)
		return false;

	struct array length = outcome_get_length(outcome, vector, index);
	struct poison_search search = {.array = &length, .poison = outcome->poison};

	return find_poison(vector, &search) != CLRIG_NONE;
}

/* @return false if the run's length is none that the expectation can be applied to. */
static bool get_checked(const struct vector *vector, const struct outcome *outcome, size_t index,
			struct array *actual)
{
	const struct array *expected = &vector->expectations[index].values;

	return outcome_get_array(outcome, vector, index, actual) &&
	       (!expected->data || expected->count == actual->count);
}

bool output_has_poison(const struct vector *vector, const struct outcome *outcome, size_t index)
{
	struct array actual;
	struct poison_search search = {.array = &actual,
				       .poison = outcome->poison,
				       .selected = vector->expectations[index].selected};

	return length_is_poison(vector, outcome, index) ||
	       (get_checked(vector, outcome, index, &actual) &&
		find_poison(vector, &search) != CLRIG_NONE);
}

static const char *length_name(const struct check *check)
{
	return check->vector->buffers[check->expectation->length_buffer].name;
}

static bool check_length_written(const struct check *check)
{
	if (!length_is_poison(check->vector, check->first, check->index) ||
	    (check->second && !length_is_poison(check->vector, check->second, check->index)))
		return true;

	struct difference difference = {
		.message = text_format("%s[0], the length of %s, was never written",
				       length_name(check), check->name)};

	add_finding(check, RULE_UNWRITTEN_OUTPUT, &difference);
	return false;
}

static void report_length(const struct check *check, const struct outcome *outcome)
{
	const struct vector *vector = check->vector;
	const struct expectation *expectation = check->expectation;
	struct array length = outcome_get_length(outcome, vector, check->index);
	char *said = length.count ? element_format(length.type, length.data) : xstrdup("missing");
	struct difference difference = {.message =
						text_format("%s[0], the length of %s, is %s",
							    length_name(check), check->name, said)};

	if (expectation->values.data)
		text_append(&difference.message, ", expected %zu", expectation->values.count);
	else
		text_append(&difference.message, ", expected %zu at most",
			    vector->buffers[expectation->buffer].array.count);
	add_finding(check, RULE_WRONG_OUTPUT, &difference);
	free(said);
}

static void list_gap(struct gaps *gaps, const char *name, const struct array *array, size_t first,
		     size_t last)
{
	if (gaps->n_runs++ >= MAX_LISTED)
		return;

	char *from = element_name(name, array, first), *to = element_name(name, array, last);

	text_append(&gaps->list, "%s%s", gaps->list ? ", " : "unwritten: ", from);
	if (last > first)
		text_append(&gaps->list, " to %s", to);
	free(to);
	free(from);
}

static struct gaps collect_gaps(const char *name, const struct poison_search *search, size_t first)
{
	size_t count = search->array->count;
	struct gaps gaps = {.written = xmalloc(count * sizeof(bool))};

	for (size_t i = 0; i < count; i++)
		gaps.written[i] = !search->selected || search->selected[i];
	for (size_t index = first, next; index != CLRIG_NONE; index = next) {
		gaps.written[index] = false;
		gaps.count++;
		next = poison_find(search, index + 1);
		if (next != index + 1) {
			list_gap(&gaps, name, search->array, first, index);
			first = next;
		}
	}
	if (gaps.n_runs > MAX_LISTED)
		text_append(&gaps.list, ", ...");
	return gaps;
}

/* @return which checked elements were written; release it with free(). */
static bool *report_gaps(const struct check *check, const struct poison_search *search,
			 size_t first)
{
	struct gaps gaps = collect_gaps(check->name, search, first);
	struct difference difference = {element_name(check->name, search->array, first), gaps.list};

	text_append(&difference.message, "%s was never written (%zu of %zu unwritten)",
		    poison_find_leaf(search, first)->path, gaps.count,
		    elements_count_selected(search->selected, search->array->count));

	struct finding *finding = add_finding(check, RULE_UNWRITTEN_OUTPUT, &difference);

	picture_add(finding, check->vector, check->expectation, &check->expectation->values,
		    search->array);
	if (!check->vector->call)
		finding->hint = xstrdup(
			"check the global size and the kernel's bounds; a buffer that is only added to or partly written needs contents, such as `fill: 0`");
	return gaps.written;
}

static bool check_hash(const struct check *check, const struct array *actual)
{
	char *hash = array_hash(actual);
	bool matches = strcmp(hash, check->expectation->hash) == 0;

	if (!matches) {
		struct difference difference = {
			.message = text_format("%s has the hash %s, expected %s", check->name, hash,
					       check->expectation->hash)};

		add_finding(check, RULE_WRONG_OUTPUT, &difference)->hint = xstrdup(
			"a hash cannot tell which values differ; --save-actual DIR writes them out");
	}
	free(hash);
	return matches;
}

/* Whether all that is wrong are numbers where a NaN or an infinity is expected. */
static bool misses_only_nonfinite(const struct expectation *rules, const struct array *actual)
{
	const struct type *type = actual->type;
	struct array mended = *actual;

	mended.data = xmemdup(actual->data, array_bytes(actual));
	for (size_t i = 0; i < actual->count * type->n_leaves; i++) {
		const struct leaf *leaf = &type->leaves[i % type->n_leaves];
		size_t offset = i / type->n_leaves * type->size + leaf->offset;
		char *at = (char *)mended.data + offset;
		long double expected =
			scalar_get(leaf->scalar, (char *)rules->values.data + offset);

		if (!isfinite(expected) && !isnan(scalar_get(leaf->scalar, at)))
			scalar_set(leaf->scalar, at, expected);
	}

	bool matches = compare_arrays("", rules, &rules->values, &mended, NULL);

	free(mended.data);
	return matches;
}

static bool may_be_rounding(const struct expectation *rules, const struct array *actual)
{
	struct expectation roughly = *rules;

	roughly.tolerance.rel = ROUNDING;
	return tolerance_is_zero(&rules->tolerance) &&
	       type_has_scalar(actual->type, SCALAR_HALF, SCALAR_DOUBLE) &&
	       compare_arrays("", &roughly, &rules->values, actual, NULL);
}

static bool check_values(const struct check *check, const struct expectation *rules,
			 const struct array *actual)
{
	struct difference difference;

	if (rules->hash)
		return check_hash(check, actual);
	if (!rules->values.data ||
	    compare_arrays(check->name, rules, &rules->values, actual, &difference))
		return true;

	struct finding *finding = add_finding(check, RULE_WRONG_OUTPUT, &difference);

	picture_add(finding, check->vector, rules, &rules->values, actual);
	if (check->vector->lenient && misses_only_nonfinite(rules, actual))
		finding->severity = SEVERITY_WARNING;
	if (may_be_rounding(rules, actual))
		finding->hint = xstrdup(
			"so small a difference may be rounding; if so, give the expectation a `tolerance`");
	return false;
}

static bool check_run(const struct check *check, const struct outcome *outcome)
{
	struct array actual;

	if (get_checked(check->vector, outcome, check->index, &actual))
		return check_values(check, check->expectation, &actual);
	report_length(check, outcome);
	return false;
}

/*
 * Where the order is free, one place may hold each run's poison by chance. The same values in both
 * runs prove that it did, since an unwritten place would have changed them.
 */
static bool is_chance(const struct check *check, const struct array *first,
		      const struct array *second)
{
	struct expectation exactly = {.selected = check->expectation->selected,
				      .record = check->expectation->record};

	return exactly.record && compare_arrays(check->name, &exactly, first, second, NULL);
}

/* If something is unwritten, this also judges the rest, as far as that can be done. */
static bool check_written(const struct check *check)
{
	struct expectation rules = *check->expectation;
	struct array actual, again;
	struct poison_search search = {
		.array = &actual, .poison = check->first->poison, .selected = rules.selected};

	if (!get_checked(check->vector, check->first, check->index, &actual))
		return true;
	if (check->second) {
		search.second = outcome_get_actual(check->second, check->vector, check->index);
		search.second_poison = check->second->poison;
	}

	size_t first = find_poison(check->vector, &search);

	if (first == CLRIG_NONE ||
	    (check->second && get_checked(check->vector, check->second, check->index, &again) &&
	     is_chance(check, &actual, &again)))
		return true;
	rules.selected = report_gaps(check, &search, first);
	if (!rules.hash && !rules.record)
		check_values(check, &rules, &actual);
	free(rules.selected);
	return false;
}

bool output_check(const struct vector *vector, const struct outcome *outcome,
		  const struct outcome *second, size_t index, struct findings *findings)
{
	const struct expectation *expectation = &vector->expectations[index];
	struct check check = {.vector = vector,
			      .index = index,
			      .expectation = expectation,
			      .name = vector->buffers[expectation->buffer].name,
			      .first = outcome,
			      .second = second,
			      .findings = findings};

	return check_length_written(&check) && check_written(&check) &&
	       check_run(&check, outcome) && (!second || check_run(&check, second));
}
