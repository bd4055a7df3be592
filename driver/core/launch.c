#include "config.h"

#include "driver/core/launch.h"

#include "driver/core/heap.h"
#include "driver/core/job.h"
#include "driver/core/kernel.h"

struct launch {
	struct attempt *attempt;
	struct clrig_failure *failure;
	size_t step, round;
	struct kernel *kernel;
	cl_kernel object;
};

static int set(const struct launch *launch, cl_uint index, enum argument_class given, size_t size,
	       const void *value)
{
	int rc = core_kernel_check_argument(launch->kernel, index, given);

	if (rc == 0)
		rc = clSetKernelArg(launch->object, index, size, value);
	return core_check(launch->failure, "clSetKernelArg", rc);
}

static int set_buffer(const struct launch *launch, cl_uint index, const struct clrig_arg *arg)
{
	const struct attempt *attempt = launch->attempt;
	size_t first = core_job_resolve_in_round(attempt->run->job, launch->step, launch->round,
						 arg->buffer);
	const struct storage *storage = &attempt->storages[first];
	bool is_image = storage->buffer->kind == CLRIG_BUFFER_IMAGE;

	if (!storage->svm)
		return set(launch, index, is_image ? ARGUMENT_IMAGE : ARGUMENT_POINTER,
			   sizeof(cl_mem), &storage->handle);

	int rc = core_kernel_check_argument(launch->kernel, index, ARGUMENT_POINTER);
	if (rc == 0)
		rc = clSetKernelArgSVMPointer(launch->object, index,
					      storage->svm + storage->start + arg->offset);
	return core_check(launch->failure, "clSetKernelArgSVMPointer", rc);
}

static bool is_same_sampler(const struct clrig_sampler *a, const struct clrig_sampler *b)
{
	return a->normalized == b->normalized && a->addressing == b->addressing &&
	       a->filter == b->filter;
}

static int get_sampler(struct attempt *attempt, const struct clrig_sampler *wanted, cl_sampler *out)
{
	struct clrig_run *run = attempt->run;
	cl_int rc;

	for (size_t i = 0; i < attempt->n_samplers; i++) {
		if (is_same_sampler(&attempt->samplers[i].settings, wanted)) {
			*out = attempt->samplers[i].id;
			return 0;
		}
	}

	struct sampler *samplers =
		heap_grow(attempt->samplers, attempt->n_samplers, sizeof(*samplers));
	if (!samplers)
		return core_check(&run->failure, "malloc", CL_OUT_OF_HOST_MEMORY);
	attempt->samplers = samplers;
	*out = clCreateSampler(run->program->device->context, wanted->normalized,
			       wanted->addressing, wanted->filter, &rc);
	if (rc == 0)
		samplers[attempt->n_samplers++] = (struct sampler){*wanted, *out};
	return core_check(&run->failure, "clCreateSampler", rc);
}

static int set_sampler(const struct launch *launch, cl_uint index, const struct clrig_arg *arg)
{
	cl_sampler sampler;
	int rc = get_sampler(launch->attempt, &arg->sampler, &sampler);

	return rc != 0 ? rc : set(launch, index, ARGUMENT_SAMPLER, sizeof(sampler), &sampler);
}

static int set_null(const struct launch *launch, cl_uint index, size_t local_size)
{
	cl_mem none = NULL;

	if (local_size && core_kernel_check_argument(launch->kernel, index, ARGUMENT_LOCAL) == 0)
		return set(launch, index, ARGUMENT_LOCAL, local_size, NULL);
	return set(launch, index, ARGUMENT_POINTER, sizeof(none), &none);
}

static int set_argument(const struct launch *launch, cl_uint index, const struct clrig_arg *arg)
{
	switch (arg->kind) {
	case CLRIG_ARG_BUFFER:
		return set_buffer(launch, index, arg);
	case CLRIG_ARG_VALUE:
		return set(launch, index, ARGUMENT_VALUE, arg->size, arg->value);
	case CLRIG_ARG_LOCAL:
		return set(launch, index, ARGUMENT_LOCAL, arg->size, NULL);
	case CLRIG_ARG_SAMPLER:
		return set_sampler(launch, index, arg);
	default:
		return set_null(launch, index, arg->size);
	}
}

static int set_arguments(const struct launch *launch, const struct clrig_launch *wanted)
{
	for (cl_uint i = 0; i < wanted->n_args; i++) {
		int rc = set_argument(launch, i, &wanted->args[i]);

		if (rc != 0) {
			launch->failure->arg = i;
			return rc;
		}
	}
	/* The runtime would not notice: the object still has the arguments of its last launch. */
	if (wanted->n_args < launch->kernel->info.n_parameters) {
		launch->failure->arg = wanted->n_args;
		return core_check(launch->failure, "clEnqueueNDRangeKernel",
				  CL_INVALID_KERNEL_ARGS);
	}
	return 0;
}

static size_t count_zeros(const size_t *extents, unsigned int dimensions)
{
	size_t count = 0;

	for (unsigned int i = 0; i < dimensions; i++)
		count += extents[i] == 0;
	return count;
}

static int enqueue(const struct launch *launch, const struct clrig_launch *wanted)
{
	struct schedule *schedule = &launch->attempt->schedule;
	const size_t *local = launch->attempt->run->steps[launch->step].local;
	const size_t *required = launch->kernel->info.required_group;
	unsigned int dimensions = wanted->dimensions;
	size_t local_zeros = count_zeros(local, dimensions);

	if (count_zeros(wanted->global, dimensions))
		return core_schedule_add_nothing(schedule);
	/* Runtimes differ on choosing the size that a kernel requires, and may divide by a 0. */
	if (local_zeros == dimensions)
		local = required[0] ? required : NULL;
	else if (local_zeros)
		return core_check(launch->failure, "clEnqueueNDRangeKernel",
				  CL_INVALID_WORK_GROUP_SIZE);
	return ENQUEUE(schedule, clEnqueueNDRangeKernel, launch->object, dimensions,
		       count_zeros(wanted->offset, dimensions) == dimensions ? NULL
									     : wanted->offset,
		       wanted->global, local);
}

int core_launch(struct attempt *attempt, size_t step, size_t round)
{
	struct clrig_run *run = attempt->run;
	const struct clrig_launch *wanted = &clrig_job_get_step(run->job, step)->launch;
	struct launch launch = {
		.attempt = attempt, .failure = &run->failure, .step = step, .round = round};

	int rc = core_program_get_kernel(run->program, wanted->kernel, &launch.kernel);
	if (rc == 0)
		rc = core_kernel_take(launch.kernel, &launch.object);
	if (rc != 0)
		return core_check(&run->failure, "clCreateKernel", rc);

	rc = set_arguments(&launch, wanted);
	if (rc == 0 && attempt->n_addresses)
		rc = core_check(&run->failure, "clSetKernelExecInfo",
				clSetKernelExecInfo(launch.object, CL_KERNEL_EXEC_INFO_SVM_PTRS,
						    attempt->n_addresses * sizeof(void *),
						    attempt->addresses));
	if (rc == 0)
		rc = enqueue(&launch, wanted);
	/* The command has its own copy of the arguments, so the object is free again. */
	if (attempt->n_addresses)
		clReleaseKernel(launch.object); /* its next user would inherit the addresses */
	else
		core_kernel_give(launch.kernel, launch.object);
	return rc;
}
