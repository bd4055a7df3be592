#include "config.h"

#include "testbench/layer/core/program-object.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/callback.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void join_source(struct program *program, const struct clCreateProgramWithSource_args *args)
{
	for (cl_uint i = 0; i < args->count; i++) {
		size_t size = args->lengths && args->lengths[i] ? args->lengths[i]
								: strlen(args->strings[i]);

		program->text = layer_resize(program->text, program->size + size + 1);
		memcpy(program->text + program->size, args->strings[i], size);
		program->size += size;
		program->text[program->size] = '\0';
	}
}

static void copy_binaries(struct program *program,
			  const struct clCreateProgramWithBinary_args *args)
{
	for (cl_uint i = 0; i < args->n_devices; i++)
		*LAYER_PUSH(program->binaries, program->n_binaries) = (struct program_binary){
			args->devices[i], layer_copy(args->binaries[i], args->lengths[i]),
			args->lengths[i]};
}

void track_program(struct call *call)
{
	const union call_args *args = &call->asked;
	struct program *program;

	call_forward(call);
	if (!call->result)
		return;
	program = layer_alloc(sizeof(*program));
	if (call->id == CALL_clCreateProgramWithSource) {
		program->origin = PROGRAM_SOURCE;
		join_source(program, &args->clCreateProgramWithSource);
	} else if (call->id == CALL_clCreateProgramWithBinary) {
		program->origin = PROGRAM_BINARY;
		copy_binaries(program, &args->clCreateProgramWithBinary);
	} else if (call->id == CALL_clCreateProgramWithIL) {
		program->origin = PROGRAM_IL;
		program->size = args->clCreateProgramWithIL.length;
		program->text = layer_copy(args->clCreateProgramWithIL.il, program->size);
	} else {
		program->origin = PROGRAM_BUILT_IN;
		program->text = layer_copy_text(args->clCreateProgramWithBuiltInKernels.names);
		program->size = program->text ? strlen(program->text) : 0;
	}
	object_add(program, OBJECT_PROGRAM, call->result, (struct context *)call->subject, call);
}

void track_constant(struct call *call)
{
	const struct clSetProgramSpecializationConstant_args *args =
		&call->asked.clSetProgramSpecializationConstant;
	struct program *program = (struct program *)call->subject;

	call_forward(call);
	if (program && call->status == CL_SUCCESS)
		*LAYER_PUSH(program->constants, program->n_constants) = (struct program_constant){
			args->id, layer_copy(args->value, args->size), args->size};
}

/* The runtime has not checked the lists yet, so each is read only as far as it makes sense. */
static struct build *new_build(const char *options, const cl_device_id *devices, cl_uint n_devices)
{
	struct build *build = layer_alloc(sizeof(*build));

	build->options = layer_copy_text(options);
	build->directory = getcwd(NULL, 0);
	for (cl_uint i = 0; devices && i < n_devices && object_find(OBJECT_DEVICE, devices[i]); i++)
		*LAYER_PUSH(build->devices, build->n_devices) = devices[i];
	return build;
}

static void add_inputs(struct build *build, const cl_program *handles, const char **names,
		       cl_uint count)
{
	for (cl_uint i = 0; handles && i < count; i++) {
		struct program *input = object_find(OBJECT_PROGRAM, handles[i]);

		if (!input)
			return;
		*LAYER_PUSH(build->inputs, build->n_inputs) = (struct build_input){
			object_pin(input), names ? layer_copy_text(names[i]) : NULL, input->builds};
	}
}

static void free_build(struct build *build)
{
	for (size_t i = 0; i < build->n_inputs; i++) {
		object_unpin(build->inputs[i].program);
		free(build->inputs[i].name);
	}
	free(build->inputs);
	free(build->devices);
	free(build->directory);
	free(build->options);
	free(build);
}

/* The build is noted first, because its callback may make kernels before the call returns. */
void track_build(struct call *call)
{
	const struct clBuildProgram_args *args = &call->asked.clBuildProgram;
	const struct clCompileProgram_args *compile = &call->asked.clCompileProgram;
	struct program *program = (struct program *)call->subject;
	struct build *build;

	if (!program) {
		call_forward(call);
		return;
	}
	build = new_build(args->options, args->devices, args->n_devices);
	if (call->id == CALL_clCompileProgram) {
		build->step = BUILD_COMPILE;
		add_inputs(build, compile->headers, compile->header_names, compile->n_headers);
	}
	build->earlier = program->builds;
	program->builds = build;
	call_forward(call);
	if (call->status == CL_SUCCESS || call->status == CL_BUILD_PROGRAM_FAILURE ||
	    call->status == CL_COMPILE_PROGRAM_FAILURE)
		return;
	/* It may have been seen meanwhile, so it is set aside and not freed. */
	for (struct build **link = &program->builds; *link; link = &(*link)->earlier) {
		if (*link == build) {
			*link = build->earlier;
			break;
		}
	}
	build->earlier = program->refused;
	program->refused = build;
}

static struct program *new_linked(struct build *link)
{
	struct program *program = layer_alloc(sizeof(*program));

	program->origin = PROGRAM_LINKED;
	program->builds = link;
	return program;
}

void program_adopt_linked(struct callback *callback, cl_program handle)
{
	struct program *program = new_linked(callback->link);
	struct object *context = callback->object;

	callback->link = NULL;
	callback->object = object_pin(program);
	program->object.stack = callback->stack;
	object_add(program, OBJECT_PROGRAM, handle, (struct context *)context, NULL);
	object_unpin(context);
}

void track_link(struct call *call)
{
	const struct clLinkProgram_args *args = &call->asked.clLinkProgram;
	struct build *link = new_build(args->options, args->devices, args->n_devices);
	struct callback *callback = call->callback;

	link->step = BUILD_LINK;
	add_inputs(link, args->inputs, NULL, args->n_inputs);
	if (callback)
		callback->link = link;
	call_forward(call);
	if (callback && !callback->link) {
		/* A failed link may show its callback a program that the application never gets. */
		if (!call->result)
			object_drop(callback->object);
	} else if (!call->result) {
		if (callback)
			callback->link = NULL;
		free_build(link);
	} else if (callback) {
		program_adopt_linked(callback, call->result);
	} else {
		object_add(new_linked(link), OBJECT_PROGRAM, call->result,
			   (struct context *)call->subject, call);
	}
}

const struct build *build_for_device(const struct build *newest, const struct device *device)
{
	for (const struct build *build = newest; build; build = build->earlier) {
		if (!build->n_devices)
			return build;
		/* A sub-device runs what was built for its parent. */
		for (const struct device *d = device; d; d = d->parent)
			for (size_t i = 0; i < build->n_devices; i++)
				if (build->devices[i] == d->object.handle)
					return build;
	}
	return NULL;
}

void program_retire(struct program *program)
{
	for (struct build *build = program->builds; build; build = build->earlier) {
		cl_program described = build->described;

		build->described = NULL;
		if (described)
			RUNTIME(clReleaseProgram(described));
	}
}

static void free_builds(struct build *build)
{
	while (build) {
		struct build *earlier = build->earlier;

		free_build(build);
		build = earlier;
	}
}

void program_clear(struct program *program)
{
	free_builds(program->builds);
	free_builds(program->refused);
	for (size_t i = 0; i < program->n_binaries; i++)
		free(program->binaries[i].data);
	for (size_t i = 0; i < program->n_constants; i++)
		free(program->constants[i].value);
	free(program->binaries);
	free(program->constants);
	free(program->text);
}
