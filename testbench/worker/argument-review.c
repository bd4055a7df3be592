#include "config.h"

#include "testbench/worker/argument-review.h"

#include "testbench/scoreboard/review.h"

#include <stdlib.h>

/* NULL for a step that is no launch, and for a kernel that the program lacks. */
static const struct clrig_kernel_info *find_kernel(struct clrig_program *program,
						   const struct clrig_step *step)
{
	const struct clrig_kernel_info *info = NULL;

	if (program && step->kind == CLRIG_STEP_LAUNCH)
		clrig_program_get_kernel_info(program, step->launch.kernel, &info);
	return info;
}

static const struct clrig_parameter *find_parameter(const struct clrig_kernel_info *info,
						    size_t index)
{
	return info && info->parameters && index < info->n_parameters ? &info->parameters[index]
								      : NULL;
}

static bool may_write(const struct clrig_parameter *parameter)
{
	return !parameter || !(parameter->qualifiers & CL_KERNEL_ARG_TYPE_CONST ||
			       parameter->address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
			       parameter->access == CL_KERNEL_ARG_ACCESS_READ_ONLY);
}

static size_t root_of(const struct clrig_job *job, size_t index)
{
	const struct clrig_buffer *buffer = clrig_job_get_buffer(job, index);

	return buffer->kind == CLRIG_BUFFER_VIEW ? buffer->parent : index;
}

static void mark_writable(const struct clrig_job *job, const struct clrig_step *step,
			  struct clrig_program *program, bool *writable)
{
	const struct clrig_kernel_info *info = find_kernel(program, step);

	if (step->swaps)
		writable[step->swap[0]] = writable[step->swap[1]] = true;
	if (step->kind == CLRIG_STEP_COPY)
		writable[step->copy.to] = true;
	if (step->kind == CLRIG_STEP_FILL)
		writable[step->fill.buffer] = true;
	for (size_t i = 0; step->kind == CLRIG_STEP_LAUNCH && i < step->launch.n_args; i++) {
		const struct clrig_arg *arg = &step->launch.args[i];

		if (arg->kind == CLRIG_ARG_BUFFER && may_write(find_parameter(info, i)) &&
		    clrig_job_get_buffer(job, arg->buffer)->access != CLRIG_ACCESS_READ)
			writable[arg->buffer] = true;
	}
}

/* For each buffer, whether some step is given it and may write it. Release it with free(). */
static bool *find_writable(const struct vector *vector, struct clrig_program *program)
{
	bool *writable = xcalloc(vector->n_buffers, sizeof(bool));

	if (vector->call)
		writable[CALL_OUTPUT] = true;
	for (size_t i = 0; i < vector->n_steps; i++)
		mark_writable(vector->job, clrig_job_get_step(vector->job, i), program, writable);
	for (size_t i = 0; vector->job && clrig_job_get_pointer(vector->job, i); i++) {
		size_t target = clrig_job_get_pointer(vector->job, i)->to;

		writable[target] |=
			clrig_job_get_buffer(vector->job, target)->access != CLRIG_ACCESS_READ;
	}
	return writable;
}

bool *arguments_find_read_only(const struct vector *vector, struct clrig_program *program)
{
	bool *read_only = xcalloc(vector->n_buffers, sizeof(bool));
	const struct clrig_job *job = vector->job;

	if (!job) {
		read_only[CALL_INPUT1] = read_only[CALL_INPUT2] = true;
		return read_only;
	}

	bool *writable = find_writable(vector, program);

	for (size_t i = 0; i < vector->n_buffers; i++)
		read_only[i] = vector->buffers[i].array.data != NULL;
	for (size_t i = 0; i < vector->n_buffers; i++)
		read_only[root_of(job, i)] &= !writable[i];
	free(writable);
	if (clrig_job_get_status_word(job, NULL) != CLRIG_NONE)
		read_only[root_of(job, clrig_job_get_status_word(job, NULL))] = false;
	/* A kernel may cast const away, and a vector may expect just that. */
	for (size_t i = 0; i < vector->n_expectations; i++) {
		size_t buffer = vector->expectations[i].buffer;

		if (clrig_job_get_buffer(job, buffer)->access != CLRIG_ACCESS_READ)
			read_only[root_of(job, buffer)] = false;
	}
	return read_only;
}

static void review_step(const struct vector *vector, size_t index,
			const struct clrig_kernel_info *info, struct findings *findings)
{
	const struct vector_step *step = &vector->steps[index];
	size_t count = clrig_job_get_step(vector->job, index)->launch.n_args;

	for (size_t i = 0; step->arg_types && i < count; i++) {
		const struct clrig_parameter *parameter = find_parameter(info, i);
		const struct type *given = step->arg_types[i];
		const struct type *taken = parameter ? type_find(parameter->type) : NULL;

		if (!given || !taken || given->fields ||
		    scalar_is_float(given->leaves[0].scalar) ==
			    scalar_is_float(taken->leaves[0].scalar))
			continue;

		struct finding *finding = findings_append(
			findings, RULE_ARGUMENT_TYPE,
			"argument %zu is given as %s, but the kernel reads its bits as `%s %s`", i,
			given->name, parameter->type, parameter->name);

		finding->severity = SEVERITY_WARNING;
		finding->where = text_format("%s:%d", vector->file, step->line);
	}
}

void arguments_review(const struct vector *vector, struct clrig_program *program,
		      struct findings *findings)
{
	for (size_t i = 0; i < vector->n_steps; i++) {
		const struct clrig_kernel_info *info =
			find_kernel(program, clrig_job_get_step(vector->job, i));

		if (info)
			review_step(vector, i, info, findings);
	}
}

void arguments_review_outputs(const struct vector *vector, struct clrig_program *program,
			      const struct outcome *outcome, struct findings *findings)
{
	bool *writable = find_writable(vector, program);

	if (program || vector->call)
		review_outputs(vector, writable, outcome, findings);
	free(writable);
}

void arguments_explain(const struct vector *vector, struct clrig_program *program,
		       const struct clrig_failure *failure, char **text)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, failure->step);
	const struct clrig_kernel_info *info = find_kernel(program, step);
	const struct clrig_parameter *parameter = find_parameter(info, failure->arg);

	if (step->kind != CLRIG_STEP_LAUNCH)
		return;
	if (!info)
		text_append(text, "; the program's kernels are: %s",
			    clrig_program_get_kernel_names(program));
	else if (info->n_parameters != step->launch.n_args)
		text_append(text, "; the kernel takes %zu argument%s, not %zu", info->n_parameters,
			    text_plural(info->n_parameters), step->launch.n_args);
	else if (parameter)
		text_append(text, ", which is `%s %s`", parameter->type, parameter->name);
}
