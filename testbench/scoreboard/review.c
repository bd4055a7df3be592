#include "config.h"

#include "testbench/scoreboard/review.h"

#include "testbench/scoreboard/compare.h"
#include "testbench/scoreboard/value.h"
#include "testbench/scoreboard/vector-finding.h"

#include <stdlib.h>
#include <string.h>

static bool zeros_would_pass(const struct expectation *expectation)
{
	if (!expectation->values.data || tolerance_is_zero(&expectation->tolerance))
		return false;

	struct expectation exactly = {.selected = expectation->selected};
	struct expectation roughly = {.selected = expectation->selected,
				      .tolerance = expectation->tolerance};
	struct array zeros = expectation->values;

	zeros.data = xcalloc(zeros.count, zeros.type->size);

	bool passes = compare_arrays("", &roughly, &expectation->values, &zeros, NULL) &&
		      !compare_arrays("", &exactly, &expectation->values, &zeros, NULL);

	free(zeros.data);
	return passes;
}

void score_review(const struct vector *vector, struct findings *findings)
{
	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		const char *name = vector->buffers[expectation->buffer].name;

		if (zeros_would_pass(expectation))
			vector_finding_add(
				findings, vector, expectation->line, name, RULE_WEAK_EXPECTATION,
				"all zeros would pass for %s: its tolerance is larger than every expected value",
				name)
				->hint = xstrdup("use a smaller abs, or a rel below 1, or ulp");
	}
}

/* Bytes of a buffer that is no view. */
struct extent {
	size_t root, start, end;
};

static struct extent extent_of(const struct vector *vector, size_t index)
{
	const struct clrig_buffer *buffer =
		vector->job ? clrig_job_get_buffer(vector->job, index) : NULL;

	if (buffer && buffer->kind == CLRIG_BUFFER_VIEW)
		return (struct extent){buffer->parent, buffer->offset,
				       buffer->offset + buffer->size};
	return (struct extent){index, 0, array_bytes(&vector->buffers[index].array)};
}

static bool overlap(const struct vector *vector, size_t first, size_t second)
{
	if (first == CLRIG_NONE || second == CLRIG_NONE)
		return false;

	struct extent a = extent_of(vector, first), b = extent_of(vector, second);

	return a.root == b.root && a.start < b.end && b.start < a.end;
}

/* What the buffer holds at the start. It has no data if that is poison. */
static struct array initial_contents(const struct vector *vector, size_t buffer)
{
	struct extent extent = extent_of(vector, buffer);
	struct array array = vector->buffers[buffer].array;
	char *data = vector->buffers[extent.root].array.data;

	array.data = data ? data + extent.start : NULL;
	return array;
}

static bool is_checked(const struct vector *vector, size_t buffer)
{
	for (size_t i = 0; i < vector->n_expectations; i++) {
		if (overlap(vector, buffer, vector->expectations[i].buffer) ||
		    overlap(vector, buffer, vector->expectations[i].length_buffer))
			return true;
	}
	return vector->job && overlap(vector, buffer, clrig_job_get_status_word(vector->job, NULL));
}

/* @return the first argument of a launch that reaches @p buffer, or CLRIG_NONE */
static size_t find_argument(const struct vector *vector, const struct clrig_step *step,
			    size_t buffer)
{
	for (size_t i = 0; step->kind == CLRIG_STEP_LAUNCH && i < step->launch.n_args; i++) {
		const struct clrig_arg *arg = &step->launch.args[i];

		if (arg->kind == CLRIG_ARG_BUFFER && overlap(vector, buffer, arg->buffer))
			return i;
	}
	return CLRIG_NONE;
}

/*
 * Whether the buffer carries values from one step to another, whose results speak for it. A kernel
 * that gets it again as the same argument is taken to write it again.
 */
static bool is_intermediate(const struct vector *vector, size_t buffer)
{
	const struct clrig_step *first = NULL;

	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);
		size_t arg = find_argument(vector, step, buffer);
		bool copies = step->kind == CLRIG_STEP_COPY;

		if (step->swaps && (step->swap[0] == buffer || step->swap[1] == buffer))
			return vector->n_expectations > 0;
		if (first && copies && overlap(vector, buffer, step->copy.from))
			return true;
		if (first && arg != CLRIG_NONE &&
		    (arg != find_argument(vector, first, buffer) ||
		     strcmp(step->launch.kernel, first->launch.kernel) != 0))
			return true;
		if (!first &&
		    (arg != CLRIG_NONE || (copies && overlap(vector, buffer, step->copy.to)) ||
		     (step->kind == CLRIG_STEP_FILL && overlap(vector, buffer, step->fill.buffer))))
			first = step;
	}
	return false;
}

static bool is_output(const struct vector *vector, const struct outcome *outcome, size_t buffer)
{
	struct array before = initial_contents(vector, buffer), after = before;

	if (!before.data)
		return before.count > 0;
	after.data = outcome && outcome->has_data ? outcome->buffers[buffer].data : NULL;
	return after.data && !compare_arrays("", NULL, &before, &after, NULL);
}

/* Whether the vector would pass if no step did anything. */
static bool expects_no_change(const struct vector *vector)
{
	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		struct array before = initial_contents(vector, expectation->buffer);

		if (!before.data || !score_meets(expectation, &before, true))
			return false;
	}
	return vector->n_expectations &&
	       (!vector->job || clrig_job_get_status_word(vector->job, NULL) == CLRIG_NONE);
}

/* A vector that expects every writable buffer to stay as it is means to. */
static bool checks_only_inputs(const struct vector *vector, const bool *writable)
{
	bool some_checked = false, all_checked = true;

	for (size_t i = 0; i < vector->n_buffers; i++) {
		if (!writable[i] || vector->buffers[i].scratch)
			continue;
		if (is_checked(vector, i))
			some_checked = true;
		else if (!is_intermediate(vector, i))
			all_checked = false;
	}
	return !(some_checked && all_checked) && expects_no_change(vector);
}

void review_outputs(const struct vector *vector, const bool *writable,
		    const struct outcome *outcome, struct findings *findings)
{
	/* A failure leaves no outputs, and piglit's format cannot mark a buffer as scratch. */
	if (vector->status || vector->any_failure || vector->faults || vector->lenient ||
	    vector->expects_no_values || (outcome && outcome->status))
		return;
	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct vector_buffer *buffer = &vector->buffers[i];

		if (writable[i] && !buffer->scratch && !is_checked(vector, i) &&
		    is_output(vector, outcome, i) && !is_intermediate(vector, i))
			vector_finding_add(findings, vector, buffer->line, buffer->name,
					   RULE_UNCHECKED_OUTPUT,
					   "nothing is expected of the output %s", buffer->name)
				->hint = xstrdup(
				vector->call
					? "name it under `expect.buffers` and run clrig record"
					: "name it under `expect.buffers` and run clrig record, or give the buffer `scratch: true`");
	}
	if (checks_only_inputs(vector, writable))
		vector_finding_add(
			findings, vector, vector->expectations[0].line, "inputs",
			RULE_WEAK_EXPECTATION,
			"only inputs are checked, so a kernel that does nothing would pass")
			->hint =
			xstrdup("expect something of each buffer that the kernel may write");
}
