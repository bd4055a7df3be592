#include "config.h"

#include "driver/core/job.h"

#include "driver/core/heap.h"

#define MAX_PATTERN_SIZE 128

struct job_buffer {
	struct clrig_buffer buffer;
	bool shared;
};

struct job_step {
	struct clrig_step step;
	size_t last_swap; /* the latest earlier step that leaves two buffers traded, or CLRIG_NONE
			   */
};

struct clrig_job {
	struct job_buffer *buffers;
	struct job_step *steps;
	struct clrig_pointer *pointers;
	size_t n_buffers, n_steps, n_pointers;
	size_t last_swap;
	size_t status_word;
	unsigned int tries;
};

int clrig_job_new(struct clrig_job **out)
{
	struct clrig_job *job = calloc(1, sizeof(*job));

	if (!job)
		return CL_OUT_OF_HOST_MEMORY;
	job->last_swap = job->status_word = CLRIG_NONE;
	*out = job;
	return 0;
}

static void free_step(const struct clrig_step *step)
{
	for (size_t i = 0; i < step->launch.n_args; i++)
		free((void *)step->launch.args[i].value);
	free((void *)step->launch.args);
	free((void *)step->launch.kernel);
	free((void *)step->fill.pattern);
	free((void *)step->after);
}

void clrig_job_free(struct clrig_job *job)
{
	if (!job)
		return;
	for (size_t i = 0; i < job->n_steps; i++)
		free_step(&job->steps[i].step);
	free(job->pointers);
	free(job->steps);
	free(job->buffers);
	free(job);
}

static bool is_zero(const uint64_t *reserved, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*reserved); i++) {
		if (reserved[i])
			return false;
	}
	return true;
}

/* Whether the buffer exists, is addressed in bytes, and holds these. */
static bool has_range(const struct clrig_job *job, size_t index, size_t offset, size_t size)
{
	const struct clrig_buffer *buffer = clrig_job_get_buffer(job, index);

	return buffer && buffer->kind != CLRIG_BUFFER_IMAGE && offset <= buffer->size &&
	       size <= buffer->size - offset;
}

static bool is_valid_buffer(const struct clrig_job *job, const struct clrig_buffer *buffer)
{
	if (buffer->kind > CLRIG_BUFFER_IMAGE || buffer->access > CLRIG_ACCESS_WRITE ||
	    !is_zero(buffer->reserved, sizeof(buffer->reserved)))
		return false;
	return buffer->kind != CLRIG_BUFFER_VIEW ||
	       (has_range(job, buffer->parent, buffer->offset, buffer->size) &&
		job->buffers[buffer->parent].buffer.kind == CLRIG_BUFFER_PLAIN);
}

int clrig_job_add_buffer(struct clrig_job *job, const struct clrig_buffer *buffer)
{
	if (!buffer || !is_valid_buffer(job, buffer))
		return CL_INVALID_VALUE;

	/* @p buffer may be one of the job's own, which growing moves. */
	struct job_buffer added = {.buffer = *buffer};
	struct job_buffer *buffers = heap_grow(job->buffers, job->n_buffers, sizeof(*buffers));
	if (!buffers)
		return CL_OUT_OF_HOST_MEMORY;
	job->buffers = buffers;
	buffers[job->n_buffers++] = added;
	if (added.buffer.kind == CLRIG_BUFFER_VIEW)
		buffers[added.buffer.parent].shared = true;
	return 0;
}

int clrig_job_add_pointer(struct clrig_job *job, const struct clrig_pointer *pointer)
{
	if (!pointer || !has_range(job, pointer->buffer, pointer->at, sizeof(void *)) ||
	    job->buffers[pointer->buffer].buffer.kind == CLRIG_BUFFER_VIEW ||
	    !has_range(job, pointer->to, pointer->offset, 0) ||
	    job->buffers[pointer->to].buffer.kind != CLRIG_BUFFER_SVM)
		return CL_INVALID_VALUE;

	struct clrig_pointer added = *pointer;
	struct clrig_pointer *pointers = heap_grow(job->pointers, job->n_pointers, sizeof(added));
	if (!pointers)
		return CL_OUT_OF_HOST_MEMORY;
	job->pointers = pointers;
	pointers[job->n_pointers++] = added;
	return 0;
}

const struct clrig_pointer *clrig_job_get_pointer(const struct clrig_job *job, size_t index)
{
	return index < job->n_pointers ? &job->pointers[index] : NULL;
}

static bool is_valid_arg(const struct clrig_job *job, const struct clrig_arg *arg)
{
	const struct clrig_buffer *buffer = clrig_job_get_buffer(job, arg->buffer);

	if (arg->kind > CLRIG_ARG_SAMPLER || !is_zero(arg->reserved, sizeof(arg->reserved)))
		return false;
	if (arg->kind == CLRIG_ARG_BUFFER)
		return buffer &&
		       arg->offset <= (buffer->kind == CLRIG_BUFFER_SVM ? buffer->size : 0);
	return arg->kind != CLRIG_ARG_VALUE || arg->value;
}

static bool is_valid_launch(const struct clrig_job *job, const struct clrig_launch *launch)
{
	if (!launch->kernel || launch->dimensions < 1 || launch->dimensions > 3 ||
	    (launch->n_args && !launch->args))
		return false;
	for (size_t i = 0; i < launch->n_args; i++) {
		if (!is_valid_arg(job, &launch->args[i]))
			return false;
	}
	return true;
}

static bool is_valid_fill(const struct clrig_job *job, const struct clrig_fill *fill)
{
	size_t unit = fill->pattern_size;

	return fill->pattern && unit >= 1 && unit <= MAX_PATTERN_SIZE && (unit & (unit - 1)) == 0 &&
	       has_range(job, fill->buffer, fill->offset, fill->size);
}

static bool is_valid_work(const struct clrig_job *job, const struct clrig_step *step)
{
	const struct clrig_copy *copy = &step->copy;

	switch (step->kind) {
	case CLRIG_STEP_LAUNCH:
		return is_valid_launch(job, &step->launch);
	case CLRIG_STEP_COPY:
		return has_range(job, copy->from, copy->from_offset, copy->size) &&
		       has_range(job, copy->to, copy->to_offset, copy->size);
	case CLRIG_STEP_FILL:
		return is_valid_fill(job, &step->fill);
	}
	return false;
}

/* Whatever was checked for one buffer has to hold for the other; a view will do for a plain one. */
static bool can_swap(const struct clrig_job *job, const size_t swap[2])
{
	const struct clrig_buffer *a = clrig_job_get_buffer(job, swap[0]);
	const struct clrig_buffer *b = clrig_job_get_buffer(job, swap[1]);

	return a && b && a->size == b->size &&
	       (a->kind == b->kind ||
		(a->kind <= CLRIG_BUFFER_VIEW && b->kind <= CLRIG_BUFFER_VIEW));
}

static bool is_valid_step(const struct clrig_job *job, const struct clrig_step *step)
{
	for (size_t i = 0; i < step->n_after; i++) {
		if (!step->after || step->after[i] >= job->n_steps)
			return false;
	}
	return is_zero(step->reserved, sizeof(step->reserved)) && is_valid_work(job, step) &&
	       (!step->swaps || can_swap(job, step->swap));
}

static bool copy_launch(struct clrig_launch *copy, const struct clrig_launch *launch)
{
	struct clrig_arg *args = heap_array(launch->n_args, sizeof(*args));

	if (!args)
		return false;
	*copy = *launch;
	copy->args = args;
	copy->kernel = strdup(launch->kernel);
	for (size_t i = 0; i < launch->n_args; i++) {
		const struct clrig_arg *arg = &launch->args[i];

		args[i] = *arg;
		args[i].value =
			arg->kind == CLRIG_ARG_VALUE ? heap_copy(arg->value, arg->size) : NULL;
		if (arg->kind == CLRIG_ARG_VALUE && !args[i].value)
			return false;
	}
	return copy->kernel;
}

/* Even after a failure, @p copy is fit for free_step(). */
static bool copy_step(struct clrig_step *copy, const struct clrig_step *step)
{
	*copy = *step;
	copy->launch = (struct clrig_launch){0};
	copy->fill.pattern = NULL;
	copy->after = heap_copy(step->after, step->n_after * sizeof(*step->after));
	if (!copy->after)
		return false;
	if (step->kind == CLRIG_STEP_FILL) {
		copy->fill.pattern = heap_copy(step->fill.pattern, step->fill.pattern_size);
		return copy->fill.pattern;
	}
	return step->kind != CLRIG_STEP_LAUNCH || copy_launch(&copy->launch, &step->launch);
}

int clrig_job_add_step(struct clrig_job *job, const struct clrig_step *step)
{
	struct job_step *steps = NULL;
	struct clrig_step copy;

	if (!step || !is_valid_step(job, step))
		return CL_INVALID_VALUE;
	if (copy_step(&copy, step))
		steps = heap_grow(job->steps, job->n_steps, sizeof(*steps));
	if (!steps) {
		free_step(&copy);
		return CL_OUT_OF_HOST_MEMORY;
	}
	job->steps = steps;
	steps[job->n_steps] = (struct job_step){copy, job->last_swap};
	if (copy.swaps) {
		job->buffers[copy.swap[0]].shared = job->buffers[copy.swap[1]].shared = true;
		if (core_step_count_rounds(&copy) % 2)
			job->last_swap = job->n_steps;
	}
	job->n_steps++;
	return 0;
}

int clrig_job_set_status_word(struct clrig_job *job, size_t buffer, unsigned int tries)
{
	if (tries == 0 || !has_range(job, buffer, 0, sizeof(cl_int)))
		return CL_INVALID_VALUE;
	job->status_word = buffer;
	job->tries = tries;
	return 0;
}

size_t clrig_job_count_buffers(const struct clrig_job *job)
{
	return job->n_buffers;
}

size_t clrig_job_count_steps(const struct clrig_job *job)
{
	return job->n_steps;
}

const struct clrig_buffer *clrig_job_get_buffer(const struct clrig_job *job, size_t index)
{
	return index < job->n_buffers ? &job->buffers[index].buffer : NULL;
}

const struct clrig_step *clrig_job_get_step(const struct clrig_job *job, size_t index)
{
	return index < job->n_steps ? &job->steps[index].step : NULL;
}

size_t clrig_job_get_status_word(const struct clrig_job *job, unsigned int *tries)
{
	if (tries)
		*tries = job->tries;
	return job->status_word;
}

size_t core_step_count_rounds(const struct clrig_step *step)
{
	return step->repeat ? step->repeat : 1;
}

static size_t apply_swap(const size_t swap[2], size_t buffer)
{
	if (buffer == swap[0])
		return swap[1];
	return buffer == swap[1] ? swap[0] : buffer;
}

size_t core_job_resolve(const struct clrig_job *job, size_t step, size_t buffer)
{
	size_t i = step < job->n_steps ? job->steps[step].last_swap : job->last_swap;

	for (; i != CLRIG_NONE; i = job->steps[i].last_swap)
		buffer = apply_swap(job->steps[i].step.swap, buffer);
	return buffer;
}

size_t core_job_resolve_in_round(const struct clrig_job *job, size_t step, size_t round,
				 size_t buffer)
{
	const struct clrig_step *current = &job->steps[step].step;

	if (current->swaps && round % 2)
		buffer = apply_swap(current->swap, buffer);
	return core_job_resolve(job, step, buffer);
}

bool core_job_is_shared(const struct clrig_job *job, size_t buffer)
{
	return job->buffers[buffer].shared;
}

/*
 * Fills @p order from its end, always with an early step whose dependants all have their places.
 * @p waiting counts each step's dependants that do not.
 */
static void place_steps(const struct clrig_job *job, size_t *waiting, size_t *ready, size_t *order)
{
	size_t n_ready = 0, n_left = job->n_steps;

	for (size_t i = job->n_steps; i-- > 0;) {
		const struct clrig_step *step = &job->steps[i].step;

		for (size_t j = 0; j < step->n_after; j++)
			waiting[step->after[j]]++;
		if (!waiting[i])
			ready[n_ready++] = i;
	}
	while (n_ready) {
		size_t next = ready[--n_ready];
		const struct clrig_step *step = &job->steps[next].step;

		order[--n_left] = next;
		for (size_t j = step->n_after; j-- > 0;) {
			if (--waiting[step->after[j]] == 0)
				ready[n_ready++] = step->after[j];
		}
	}
}

size_t *core_job_order_contrarily(const struct clrig_job *job)
{
	size_t *order = heap_array(3 * job->n_steps, sizeof(*order));

	if (order)
		place_steps(job, order + job->n_steps, order + 2 * job->n_steps, order);
	return order;
}
