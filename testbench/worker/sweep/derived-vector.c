#include "config.h"

#include "testbench/worker/sweep/derived-vector.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>

static struct vector *copy_of(const struct vector *vector)
{
	struct vector *copy = xmemdup(vector, sizeof(*vector));

	copy->expectations = xmemdup(vector->expectations,
				     vector->n_expectations * sizeof(*vector->expectations));
	copy->steps = xmemdup(vector->steps, vector->n_steps * sizeof(*vector->steps));
	return copy;
}

void derive_free(struct vector *derived, const struct vector *original)
{
	if (!derived)
		return;
	if (derived->job != original->job)
		clrig_job_free(derived->job);
	free(derived->steps);
	free(derived->expectations);
	free(derived);
}

static bool holds_floats(const struct type *type)
{
	for (size_t i = 0; i < type->n_leaves; i++) {
		if (scalar_is_float(type->leaves[i].scalar))
			return true;
	}
	return false;
}

static void loosen(struct tolerance *tolerance, const struct tolerance *to)
{
	tolerance->abs = fmax(tolerance->abs, to->abs);
	tolerance->rel = fmax(tolerance->rel, to->rel);
	if (tolerance->ulp < to->ulp)
		tolerance->ulp = to->ulp;
}

struct vector *derive_loosened(const struct vector *vector, const struct tolerance *tolerance)
{
	struct vector *copy = copy_of(vector);

	for (size_t i = 0; i < copy->n_expectations; i++) {
		struct expectation *expectation = &copy->expectations[i];

		if (holds_floats(copy->buffers[expectation->buffer].array.type))
			loosen(&expectation->tolerance, tolerance);
	}
	return copy;
}

/* Marks @p first and all that wait for it. Release the result with free(). */
static bool *find_dependants(const struct vector *vector, size_t first)
{
	bool *waits = xcalloc(vector->n_steps, sizeof(bool));

	waits[first] = true;
	for (size_t i = first + 1; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		for (size_t k = 0; k < step->n_after; k++)
			waits[i] |= waits[step->after[k]];
	}
	return waits;
}

bool derive_can_delay(const struct vector *vector, size_t step)
{
	bool *waits = find_dependants(vector, step), free_step = false;

	for (size_t i = step + 1; i < vector->n_steps; i++)
		free_step |= !waits[i];
	free(waits);
	return free_step;
}

/* The job has been built once from these parts, so only memory can be lacking. */
static void must_succeed(int rc)
{
	if (rc < 0)
		must(NULL);
}

static struct clrig_job *copy_buffers(const struct clrig_job *job)
{
	struct clrig_job *copy = NULL;
	unsigned int tries;
	size_t word = clrig_job_get_status_word(job, &tries);

	must_succeed(clrig_job_new(&copy));
	for (size_t i = 0; i < clrig_job_count_buffers(job); i++)
		must_succeed(clrig_job_add_buffer(copy, clrig_job_get_buffer(job, i)));
	for (size_t i = 0; clrig_job_get_pointer(job, i); i++)
		must_succeed(clrig_job_add_pointer(copy, clrig_job_get_pointer(job, i)));
	if (word != CLRIG_NONE)
		must_succeed(clrig_job_set_status_word(copy, word, tries));
	return copy;
}

/* Appends step @p index of @p vector to @p copy, and notes its new index in @p moved. */
static void move_step(struct vector *copy, const struct vector *vector, size_t index, size_t *moved)
{
	struct clrig_step step = *clrig_job_get_step(vector->job, index);
	size_t *after = xcalloc(step.n_after, sizeof(*after));

	for (size_t k = 0; k < step.n_after; k++)
		after[k] = moved[step.after[k]];
	step.after = after;
	moved[index] = clrig_job_count_steps(copy->job);
	copy->steps[moved[index]] = vector->steps[index];
	must_succeed(clrig_job_add_step(copy->job, &step));
	free(after);
}

struct vector *derive_delayed(const struct vector *vector, size_t step)
{
	struct vector *copy = copy_of(vector);
	size_t *moved = xcalloc(vector->n_steps, sizeof(*moved));
	bool *waits = find_dependants(vector, step);

	copy->job = copy_buffers(vector->job);
	for (int late = 0; late <= 1; late++) {
		for (size_t i = 0; i < vector->n_steps; i++) {
			if (waits[i] == late)
				move_step(copy, vector, i, moved);
		}
	}
	for (size_t i = 0; i < copy->n_expectations; i++) {
		if (copy->expectations[i].step != CLRIG_NONE)
			copy->expectations[i].step = moved[copy->expectations[i].step];
	}
	free(waits);
	free(moved);
	return copy;
}

/* A buffer that the vector does not check gets, if it holds floats, its loosest tolerance. */
static struct expectation rules_for(const struct vector *vector, size_t buffer)
{
	struct expectation rules = {.length_buffer = CLRIG_NONE};

	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];

		if (expectation->buffer == buffer)
			return *expectation;
		if (holds_floats(vector->buffers[buffer].array.type))
			loosen(&rules.tolerance, &expectation->tolerance);
	}
	return rules;
}

static void watch(struct vector *copy, const struct vector *vector, size_t step, size_t buffer)
{
	struct expectation *expectation = PUSH(copy->expectations, copy->n_expectations);

	*expectation = rules_for(vector, buffer);
	expectation->buffer = buffer;
	expectation->step = step;
	expectation->values.data = NULL;
	expectation->hash = NULL;
}

static struct vector *copy_without_expectations(const struct vector *vector)
{
	struct vector *copy = copy_of(vector);

	free(copy->expectations);
	copy->expectations = NULL;
	copy->n_expectations = 0;
	return copy;
}

struct vector *derive_unrolled(const struct vector *vector, size_t step, size_t rounds,
			       size_t buffer)
{
	struct vector *copy = copy_without_expectations(vector);

	copy->job = copy_buffers(vector->job);
	copy->n_steps = step + rounds;
	copy->steps = xreallocarray(copy->steps, copy->n_steps, sizeof(*copy->steps));
	for (size_t i = 0; i < copy->n_steps; i++) {
		struct clrig_step next = *clrig_job_get_step(vector->job, i < step ? i : step);
		size_t before = i - 1;

		next.after = &before;
		next.n_after = i > 0;
		if (i >= step) {
			next.repeat = 1;
			copy->steps[i] = vector->steps[step];
			watch(copy, vector, i, buffer);
		}
		must_succeed(clrig_job_add_step(copy->job, &next));
	}
	return copy;
}

struct vector *derive_watched(const struct vector *vector)
{
	struct vector *copy = copy_without_expectations(vector);
	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);

		if (step->kind != CLRIG_STEP_LAUNCH)
			watch(copy, vector, i,
			      step->kind == CLRIG_STEP_COPY ? step->copy.to : step->fill.buffer);
		for (size_t k = 0; step->kind == CLRIG_STEP_LAUNCH && k < step->launch.n_args;
		     k++) {
			if (step->launch.args[k].kind == CLRIG_ARG_BUFFER)
				watch(copy, vector, i, step->launch.args[k].buffer);
		}
	}
	return copy;
}
