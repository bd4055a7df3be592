#include "config.h"

#include "testbench/model/outputs.h"

#include "testbench/scoreboard/compare.h"

static bool step_uses(const struct clrig_step *step, size_t buffer)
{
	if (step->kind == CLRIG_STEP_COPY)
		return step->copy.to == buffer;
	if (step->kind == CLRIG_STEP_FILL)
		return step->fill.buffer == buffer;
	for (size_t i = 0; i < step->launch.n_args; i++) {
		const struct clrig_arg *arg = &step->launch.args[i];

		if (arg->kind == CLRIG_ARG_BUFFER && arg->buffer == buffer)
			return true;
	}
	return false;
}

static bool is_used(const struct vector *vector, size_t buffer)
{
	for (size_t i = 0; i < vector->n_steps; i++) {
		if (step_uses(clrig_job_get_step(vector->job, i), buffer))
			return true;
	}
	for (size_t i = 0; clrig_job_get_pointer(vector->job, i); i++) {
		if (clrig_job_get_pointer(vector->job, i)->to == buffer)
			return true;
	}
	return false;
}

bool outputs_may_include(const struct vector *vector, size_t buffer)
{
	if (vector->call)
		return buffer == CALL_OUTPUT;

	const struct clrig_buffer *layout = clrig_job_get_buffer(vector->job, buffer);

	if (buffer == clrig_job_get_status_word(vector->job, NULL) ||
	    vector->buffers[buffer].scratch)
		return false;
	/* A view's parent speaks for it, unless only its views are ever written. */
	if (layout->kind == CLRIG_BUFFER_VIEW)
		return is_used(vector, buffer) && !vector->buffers[layout->parent].array.data &&
		       !is_used(vector, layout->parent);
	return vector->buffers[buffer].array.data || is_used(vector, buffer);
}

bool outputs_include(const struct vector *vector, size_t buffer, void *data)
{
	const struct array *before = &vector->buffers[buffer].array;
	struct array after = *before;

	after.data = data;
	return outputs_may_include(vector, buffer) &&
	       (!before->data || (data && !compare_arrays("", NULL, before, &after, NULL)));
}
