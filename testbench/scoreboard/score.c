#include "config.h"

#include "testbench/scoreboard/score.h"

#include "testbench/scoreboard/check-output.h"
#include "testbench/scoreboard/check-status.h"
#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/vector-finding.h"

#include <stdlib.h>
#include <string.h>

/* Rounds down, so that the bytes just before a buffer are element -1. */
static ptrdiff_t element_of_offset(ptrdiff_t offset, const struct type *type)
{
	ptrdiff_t size = (ptrdiff_t)type->size;

	return (offset < 0 ? offset - size + 1 : offset) / size;
}

static void report_overrun(const struct vector *vector, const struct vector_buffer *buffer,
			   const struct clrig_overrun *overrun, struct findings *findings)
{
	ptrdiff_t first = element_of_offset(overrun->first, buffer->array.type);
	ptrdiff_t last = element_of_offset(overrun->last, buffer->array.type);
	const char *side = last < 0    ? "before the start"
			   : first < 0 ? "on both sides"
				       : "past the end";
	struct finding *finding = vector_finding_add(findings, vector, buffer->line, buffer->name,
						     RULE_OVERRUN, "%s[%td]", buffer->name, first);

	if (vector->lenient)
		finding->severity = SEVERITY_WARNING;
	if (last != first)
		text_append(&finding->message, " to %s[%td]", buffer->name, last);
	text_append(&finding->message, " %s written, %s of its %zu element%s (%zu byte%s changed)",
		    last != first ? "were" : "was", side, buffer->array.count,
		    text_plural(buffer->array.count), overrun->bytes, text_plural(overrun->bytes));
	finding->hint = xstrdup(
		vector->call
			? "check the sizes of the driver's transfers"
			: "check the kernel's indices, and that work-items beyond the data do nothing");
}

static void check_unchanged(const struct vector *vector, const struct vector_buffer *buffer,
			    void *data, struct findings *findings)
{
	struct array after = buffer->array;
	struct difference difference;

	after.data = data;
	if (compare_arrays(buffer->name, NULL, &buffer->array, &after, &difference))
		return;
	vector_finding_add(findings, vector, buffer->line, buffer->name, RULE_INPUT_CHANGED,
			   "a read-only buffer changed: %s", difference.message)
		->detail = xstrdup(difference.detail);
	difference_clear(&difference);
}

/* What holds whatever the status is: nothing is written where it must not be. */
static void check_memory(const struct vector *vector, const struct outcome *outcome,
			 struct findings *findings)
{
	for (size_t i = 0; outcome->buffers && i < vector->n_buffers; i++) {
		const struct vector_buffer *buffer = &vector->buffers[i];
		const struct outcome_buffer *after = &outcome->buffers[i];

		if (after->overrun.bytes)
			report_overrun(vector, buffer, &after->overrun, findings);
		if (outcome->has_data && after->read_only && after->data && buffer->array.data)
			check_unchanged(vector, buffer, after->data, findings);
	}
}

static bool has_outputs(const struct vector *vector, const struct outcome *outcome)
{
	return outcome->has_data && !(vector->call && outcome->status != 0);
}

/* @return whether the run's outputs are there to be judged */
static bool check_run(const struct vector *vector, const struct outcome *outcome,
		      struct findings *findings)
{
	bool status_is_right = status_is_expected(vector, outcome);

	if (status_is_right)
		status_review(vector, outcome, findings);
	else
		status_report(vector, outcome, findings);
	check_memory(vector, outcome, findings);
	if (status_is_right && vector->n_expectations && !has_outputs(vector, outcome)) {
		struct finding *finding = vector_finding_add(
			findings, vector, vector->expectations[0].line, "outputs",
			RULE_UNCHECKED_OUTPUT,
			"the expected values were not checked: the run left no output, with status %d",
			outcome->status);

		finding->severity = outcome->status ? SEVERITY_WARNING : SEVERITY_ERROR;
	}
	return status_is_right && has_outputs(vector, outcome);
}

static int order_by_step(const void *first, const void *second)
{
	const struct expectation *a = *(const struct expectation *const *)first;
	const struct expectation *b = *(const struct expectation *const *)second;

	if (a->step != b->step)
		return a->step < b->step ? -1 : 1;
	return (a > b) - (a < b);
}

/* Marks the steps that wait for @p failed, directly or not, and the end of the job. */
static void mark_dependants(const struct vector *vector, size_t failed, bool *is_affected)
{
	for (size_t i = failed + 1; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		for (size_t k = 0; k < step->n_after; k++)
			is_affected[i] |= step->after[k] == failed || is_affected[step->after[k]];
	}
	is_affected[vector->n_steps] = true;
}

/* Goes through the job in its order. What follows from a wrong step would only hide it. */
static void check_outputs(const struct vector *vector, const struct outcome *outcome,
			  const struct outcome *second, struct findings *findings)
{
	const struct expectation **due = xcalloc(vector->n_expectations, sizeof(*due));
	bool *is_affected = xcalloc(vector->n_steps + 1, sizeof(*is_affected));

	for (size_t i = 0; i < vector->n_expectations; i++)
		due[i] = &vector->expectations[i];
	qsort(due, vector->n_expectations, sizeof(*due), order_by_step);
	for (size_t i = 0; i < vector->n_expectations; i++) {
		size_t step = due[i]->step == CLRIG_NONE ? vector->n_steps : due[i]->step;
		size_t index = (size_t)(due[i] - vector->expectations);

		if (!is_affected[step] && !output_check(vector, outcome, second, index, findings) &&
		    step < vector->n_steps)
			mark_dependants(vector, step, is_affected);
	}
	free(is_affected);
	free(due);
}

bool score_needs_second_run(const struct vector *vector, const struct outcome *outcome)
{
	if (!status_is_expected(vector, outcome) || !has_outputs(vector, outcome))
		return false;
	for (size_t i = 0; i < vector->n_expectations; i++) {
		if (output_has_poison(vector, outcome, i))
			return true;
	}
	return false;
}

void score_outcome(const struct vector *vector, const struct outcome *outcome,
		   const struct outcome *second, struct findings *findings)
{
	struct findings both = {0}, again = {0};
	bool judged = check_run(vector, outcome, &both);

	if (second)
		judged = check_run(vector, second, &again) && judged;
	if (judged)
		check_outputs(vector, outcome, second, &both);

	/* The two runs count as one. */
	findings_merge(&both, &again);
	for (size_t i = 0; i < both.count; i++)
		both.items[i].count = 1;
	findings_merge(findings, &both);
}

bool score_meets(const struct expectation *expectation, const struct array *actual, bool exactly)
{
	struct expectation rules = *expectation;

	if (rules.hash) {
		char *hash = array_hash(actual);
		bool same = strcmp(hash, rules.hash) == 0;

		free(hash);
		return same;
	}
	if (exactly)
		rules.tolerance = (struct tolerance){0};
	return rules.values.data && rules.values.type->size == actual->type->size &&
	       strcmp(rules.values.type->name, actual->type->name) == 0 &&
	       compare_arrays("", &rules, &rules.values, actual, NULL);
}
