/* kernel_params(): argument info, if need be from a private copy of the program. */
#include "config.h"

#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/program-object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARG_INFO_OPTION "-cl-kernel-arg-info"

void params_free(struct param *params, size_t count)
{
	for (size_t i = 0; params && i < count; i++) {
		free(params[i].name);
		free(params[i].type);
	}
	free(params);
}

static bool ask(cl_kernel kernel, cl_uint index, cl_uint param, void *answer, size_t size)
{
	return RUNTIME(clGetKernelArgInfo(kernel, index, param, size, answer, NULL)) == CL_SUCCESS;
}

static bool ask_text(cl_kernel kernel, cl_uint index, cl_uint param, char **text)
{
	size_t size = 0;

	if (RUNTIME(clGetKernelArgInfo(kernel, index, param, 0, NULL, &size)) != CL_SUCCESS)
		return false;
	*text = layer_alloc(size + 1);
	return ask(kernel, index, param, *text, size);
}

static bool ask_param(cl_kernel kernel, cl_uint i, struct param *p)
{
	return ask_text(kernel, i, CL_KERNEL_ARG_NAME, &p->name) &&
	       ask_text(kernel, i, CL_KERNEL_ARG_TYPE_NAME, &p->type) &&
	       ask(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &p->address, sizeof(p->address)) &&
	       ask(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER, &p->access, sizeof(p->access)) &&
	       ask(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, &p->qualifiers, sizeof(p->qualifiers));
}

static struct param *ask_params(cl_kernel kernel, cl_uint count)
{
	struct param *params = layer_alloc(count * sizeof(*params));

	for (cl_uint i = 0; i < count; i++) {
		if (!ask_param(kernel, i, &params[i])) {
			params_free(params, count);
			return NULL;
		}
	}
	return params;
}

static cl_program recreate(cl_context context, const struct program *program)
{
	const char *text = program->text;
	const struct program_binary *binary = program->binaries;
	const unsigned char *data = binary ? binary->data : NULL;

	if (program->origin == PROGRAM_SOURCE)
		return RUNTIME(clCreateProgramWithSource(context, 1, &text, &program->size, NULL));
	if (program->origin == PROGRAM_BINARY && binary)
		return RUNTIME(clCreateProgramWithBinary(context, 1, &binary->device, &binary->size,
							 &data, NULL, NULL));
	return NULL;
}

static void release_programs(cl_program *programs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (programs[i])
			RUNTIME(clReleaseProgram(programs[i]));
	free(programs);
}

static cl_int compile(cl_context context, cl_program copy, const struct build *build,
		      const char *options)
{
	cl_uint count = (cl_uint)build->n_inputs;
	cl_program *headers = layer_alloc(count * sizeof(*headers));
	const char **names = layer_alloc(count * sizeof(*names));
	cl_int status = CL_SUCCESS;

	for (cl_uint i = 0; i < count; i++) {
		headers[i] = recreate(context, build->inputs[i].program);
		names[i] = build->inputs[i].name;
		if (!headers[i])
			status = CL_INVALID_PROGRAM;
	}
	if (status == CL_SUCCESS)
		status = RUNTIME(clCompileProgram(copy, (cl_uint)build->n_devices, build->devices,
						  options, count, count ? headers : NULL,
						  count ? names : NULL, NULL, NULL));
	release_programs(headers, count);
	free(names);
	return status;
}

static cl_program rebuild(cl_context context, const struct program *program,
			  const struct build *build);

static char *with_more(const char *options, const char *more)
{
	size_t size = (options ? strlen(options) : 0) + strlen(more) + sizeof(" ");
	char *longer = layer_alloc(size);

	snprintf(longer, size, "%s %s", options ? options : "", more);
	return longer;
}

static cl_program link_inputs(cl_context context, const struct build *link,
			      const cl_program *inputs, const char *options)
{
	cl_int status;
	cl_program copy =
		RUNTIME(clLinkProgram(context, (cl_uint)link->n_devices, link->devices, options,
				      (cl_uint)link->n_inputs, inputs, NULL, NULL, &status));

	if (!copy || status == CL_SUCCESS)
		return copy;
	RUNTIME(clReleaseProgram(copy));
	return NULL;
}

static cl_program relink(cl_context context, const struct build *link)
{
	cl_uint count = (cl_uint)link->n_inputs;
	cl_program *inputs = layer_alloc(count * sizeof(*inputs));
	cl_program copy = NULL;
	char *options = with_more(link->options, ARG_INFO_OPTION);
	bool whole = true;

	for (cl_uint i = 0; whole && i < count; i++) {
		inputs[i] = rebuild(context, link->inputs[i].program, link->inputs[i].build);
		whole = inputs[i];
	}
	/* It is no linker option, but PoCL looks for it among a program's last options. */
	if (whole)
		copy = link_inputs(context, link, inputs, options);
	if (whole && !copy)
		copy = link_inputs(context, link, inputs, link->options);
	free(options);
	release_programs(inputs, count);
	return copy;
}

/* Makes the program again as the application did, but asks for argument info. */
static cl_program rebuild(cl_context context, const struct program *program,
			  const struct build *build)
{
	cl_program copy;
	cl_int status;
	char *options;

	if (build && build->step == BUILD_LINK)
		return relink(context, build);
	copy = recreate(context, program);
	if (!copy || !build)
		return copy;
	/* The application has had the warnings, and some runtimes print them. */
	options = with_more(build->options, "-w " ARG_INFO_OPTION);
	if (build->step == BUILD_COMPILE) {
		status = compile(context, copy, build, options);
	} else {
		/* A copy of a binary has only one device. */
		cl_uint n_devices = program->binaries ? 0 : (cl_uint)build->n_devices;

		status = RUNTIME(clBuildProgram(copy, n_devices, n_devices ? build->devices : NULL,
						options, NULL, NULL));
	}
	free(options);
	if (status == CL_SUCCESS)
		return copy;
	RUNTIME(clReleaseProgram(copy));
	return NULL;
}

/* The copy is taken out while it is in use, so that a release of the program cannot free it. */
static cl_program take_copy(const struct program *program, struct build *build)
{
	cl_program copy;

	if (!build || build->description_failed || !program->object.context)
		return NULL;
	copy = build->described;
	build->described = NULL;
	if (!copy)
		copy = rebuild(program->object.context->object.handle, program, build);
	if (!copy)
		build->description_failed = true;
	return copy;
}

static void put_copy_back(const struct program *program, struct build *build, cl_program copy)
{
	if (program->object.refs && !build->described)
		build->described = copy;
	else
		RUNTIME(clReleaseProgram(copy));
}

void program_prepare_params(struct program *program)
{
	struct build *build = program->builds;
	cl_program copy;

	if (!build || build->step == BUILD_COMPILE ||
	    (build->options && strstr(build->options, ARG_INFO_OPTION)))
		return;
	copy = take_copy(program, build);
	if (copy)
		put_copy_back(program, build, copy);
}

static struct param *ask_copy(const struct kernel *kernel)
{
	struct build *build = kernel->program->builds;
	cl_program copy = take_copy(kernel->program, build);
	struct param *params = NULL;
	cl_kernel twin;

	if (!copy)
		return NULL;
	twin = RUNTIME(clCreateKernel(copy, kernel->name, NULL));
	if (twin) {
		params = ask_params(twin, kernel->n_args);
		RUNTIME(clReleaseKernel(twin));
	}
	put_copy_back(kernel->program, build, copy);
	return params;
}

const struct param *kernel_params(struct kernel *kernel)
{
	struct param *params;

	if (kernel->params_tried)
		return kernel->params;
	params = ask_params(kernel->object.handle, kernel->n_args);
	if (!params)
		params = ask_copy(kernel);
	if (kernel->params_tried)
		params_free(params, kernel->n_args);
	else
		kernel->params = params;
	kernel->params_tried = true;
	return kernel->params;
}
