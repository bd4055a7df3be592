#include "config.h"

#include "testbench/layer/simulate/simulated-program.h"

#include "testbench/layer/core/control.h"
#include "testbench/layer/simulate/binary-sources.h"
#include "testbench/layer/simulate/code-coverage.h"
#include "testbench/layer/simulate/scope.h"
#include "testbench/layer/simulate/sub-groups.h"
#include "testbench/sim/runtime/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DEVICES 64
#define MAX_FEATURES 64
#define VERSION_SIZE 256

static _Thread_local const struct sim_recipe *described __attribute__((tls_model("initial-exec")));
static struct signal started;

/* Releasing a build may wait for its compiler, which the hooks that free objects must not. */
static struct sim_program **unwanted;
static size_t n_unwanted;

void simulated_programs_describe(const struct sim_recipe *recipe)
{
	described = recipe;
}

struct simulated_program *simulated_program_pin(struct simulated_program *program)
{
	if (program)
		program->pins++;
	return program;
}

void simulated_program_unpin(struct simulated_program *program)
{
	if (!program || --program->pins)
		return;
	if (program->built)
		*LAYER_PUSH(unwanted, n_unwanted) = program->built;
	if (program->globals)
		sim_globals_free(program->globals);
	recipe_clear(&program->recipe);
	free(program);
}

static void free_unwanted(void)
{
	while (n_unwanted) {
		struct sim_program *built = unwanted[--n_unwanted];

		layer_unlock();
		sim_program_free(built);
		layer_lock();
	}
}

static struct simulated_program *program_of(const struct program *program)
{
	return program ? program->object.slot[CLIENT_SIMULATOR] : NULL;
}

/* The device's dialect. */

static unsigned int ask_version(cl_device_id device, cl_device_info what)
{
	char text[VERSION_SIZE] = "", *rest;

	RUNTIME(clGetDeviceInfo(device, what, sizeof(text) - 1, text, NULL));

	unsigned long major = strtoul(text + strcspn(text, "0123456789"), &rest, 10);

	return (unsigned int)(100 * major + 10 * strtoul(rest + (*rest == '.'), NULL, 10));
}

static char *ask_extensions(cl_device_id device)
{
	cl_name_version features[MAX_FEATURES] = {0};
	size_t size = 0;

	RUNTIME(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size));
	ASK(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES, features);

	char *text = layer_alloc(size + sizeof(features) + sizeof(" " SUB_GROUP_NAMES));

	RUNTIME(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, text, NULL));

	char *end = text + strlen(text);

	for (size_t i = 0; i < MAX_FEATURES && features[i].name[0]; i++)
		end = stpcpy(stpcpy(end, " "), features[i].name);
	if (sub_groups_are_offered())
		stpcpy(end, " " SUB_GROUP_NAMES);
	return text;
}

/* Of the context's first device. Release `extensions` with free(). */
static struct sim_dialect ask_dialect(const struct context *context)
{
	cl_device_id devices[MAX_DEVICES] = {0};
	struct sim_dialect dialect = {0};

	ASK(clGetContextInfo, context->object.handle, CL_CONTEXT_DEVICES, devices);
	dialect.extensions = ask_extensions(devices[0]);
	dialect.version = ask_version(devices[0], CL_DEVICE_VERSION);
	/* The older query stops at 1.2 unless the device has all of OpenCL C 2.0. */
	dialect.c_version = dialect.version >= 300
				    ? dialect.version
				    : ask_version(devices[0], CL_DEVICE_OPENCL_C_VERSION);
	ASK(clGetDeviceInfo, devices[0], CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,
	    dialect.max_variable_size);
	return dialect;
}

/* Starting the simulator's build. These run without the lock, on a recipe that does not change. */

/* The source may have been built elsewhere, or before a change of folder. */
static struct sim_program *start_source(const struct recipe_text *source,
					const struct sim_header *headers, size_t n_headers,
					const struct sim_dialect *dialect)
{
	const char *const folders[] = {source->directory, NULL};

	return sim_program_new(&(struct sim_source){source->text, source->label, headers, n_headers,
						    dialect, folders});
}

/* NULL if memory ran out. */
static struct sim_program *start_recipe(const struct recipe *recipe,
					const struct sim_dialect *dialect)
{
	struct sim_program **parts = calloc(recipe->count, sizeof(*parts)), *whole = NULL;
	struct sim_header *headers = calloc(recipe->count, sizeof(*headers));
	size_t n_parts = 0, n_headers = 0;
	bool is_whole = parts && headers;

	for (size_t i = 0; is_whole && i < recipe->count; i++) {
		const struct recipe_text *text = &recipe->texts[i];

		if (recipe_text_is_header(text)) {
			headers[n_headers++] = (struct sim_header){text->label, text->text};
			continue;
		}
		parts[n_parts] = start_source(text, headers, n_headers, dialect);
		is_whole = parts[n_parts] != NULL;
		n_parts += is_whole;
		n_headers = 0;
	}
	if (is_whole)
		whole = n_parts == 1 ? parts[--n_parts] : sim_program_link(parts, n_parts);
	while (n_parts)
		sim_program_free(parts[--n_parts]);
	free(headers);
	free(parts);
	return whole;
}

/* The caller has pinned it. Unlocks. */
static void start(struct simulated_program *program, const struct context *context)
{
	while (program->is_starting)
		signal_wait(&started, FOREVER);
	if (program->built || !program->recipe.count || !context)
		return;
	program->is_starting = true;

	struct sim_dialect dialect = ask_dialect(context);

	layer_unlock();

	struct sim_program *built = start_recipe(&program->recipe, &dialect);

	layer_lock();
	free((char *)dialect.extensions);
	program->built = built;
	program->globals = built ? sim_globals_new() : NULL;
	program->is_starting = false;
	signal_wake_all(&started);
}

/* Following the application's builds. */

static void add_compiled(struct recipe *recipe, const struct call *call)
{
	const struct clCompileProgram_args *args = &call->asked.clCompileProgram;
	const struct program *program = (const struct program *)call->subject;

	for (cl_uint i = 0; call->id == CALL_clCompileProgram && args->headers &&
			    args->header_names && i < args->n_headers;
	     i++) {
		const struct program *header = object_find(OBJECT_PROGRAM, args->headers[i]);

		if (header)
			recipe_add_header(recipe, header->text, args->header_names[i],
					  header->object.stack);
	}
	recipe_add_source(recipe, program->text, args->options, NULL, program->object.stack);
}

/* An object that was loaded as a binary may be linked with no build of its own. */
static void add_linked(struct recipe *recipe, const struct clLinkProgram_args *args)
{
	for (cl_uint i = 0; args->inputs && i < args->n_inputs; i++) {
		const struct program *input = object_find(OBJECT_PROGRAM, args->inputs[i]);
		size_t count = recipe->count;

		if (program_of(input))
			recipe_add_all(recipe, &program_of(input)->recipe);
		else if (input)
			binary_sources_recall(input, recipe);
		if (recipe->count == count) {
			recipe_clear(recipe);
			return;
		}
	}
}

static struct simulated_program *new_program(const struct call *call)
{
	struct simulated_program *made = simulated_program_pin(layer_alloc(sizeof(*made)));
	const struct program *program = (const struct program *)call->subject;

	if (described && call->id != CALL_clCompileProgram)
		recipe_add_described(&made->recipe, described);
	else if (call->id == CALL_clLinkProgram)
		add_linked(&made->recipe, &call->asked.clLinkProgram);
	else if (program->origin == PROGRAM_SOURCE)
		add_compiled(&made->recipe, call);
	else
		binary_sources_recall(program, &made->recipe);
	made->digest = recipe_digest(&made->recipe);
	return made;
}

static void attach(struct object *object, struct simulated_program *program)
{
	struct simulated_program *former = object->slot[CLIENT_SIMULATOR];

	object->slot[CLIENT_SIMULATOR] = simulated_program_pin(program);
	simulated_program_unpin(former);
}

static bool is_build(const struct call *call)
{
	return call->id == CALL_clBuildProgram || call->id == CALL_clCompileProgram ||
	       call->id == CALL_clLinkProgram;
}

/* What a build carries from `enter` to `leave`. */
struct build_call {
	struct simulated_program *made, *former;
};

/* It is attached at once, because the build's callback may make kernels before the call returns. */
void simulated_programs_enter(struct call *call, bool is_wanted)
{
	if (!is_build(call) || !object_is_usable(call->subject))
		return;

	struct build_call build = {new_program(call), NULL};
	bool links = call->id == CALL_clLinkProgram;

	if (!links) {
		build.former = simulated_program_pin(call->subject->slot[CLIENT_SIMULATOR]);
		attach(call->subject, build.made);
	}
	call->slot[CLIENT_SIMULATOR] = layer_copy(&build, sizeof(build));
	if (is_wanted && call->id != CALL_clCompileProgram)
		start(build.made, links ? (struct context *)call->subject : call->subject->context);
}

static void end_build(const struct call *call, struct build_call *build)
{
	struct sim_program *built = build->made->built;
	struct object *linked =
		call->id == CALL_clLinkProgram ? object_find(OBJECT_PROGRAM, call->result) : NULL;

	if (linked)
		attach(linked, build->made);
	else if (call->status != CL_SUCCESS && call->id != CALL_clLinkProgram)
		attach(call->subject, build->former);
	if (built && call->status == CL_SUCCESS) {
		layer_unlock();
		sim_program_settle(built);
		layer_lock();
		if (scope_current())
			code_coverage_add_program(build->made);
	}
	simulated_program_unpin(build->former);
	simulated_program_unpin(build->made);
	free(build);
}

void simulated_programs_leave(struct call *call)
{
	const struct clGetProgramInfo_args *query = &call->asked.clGetProgramInfo;

	if (is_build(call) && call->slot[CLIENT_SIMULATOR])
		end_build(call, call->slot[CLIENT_SIMULATOR]);
	if (call->id == CALL_clGetProgramInfo && call->status == CL_SUCCESS &&
	    query->param == CL_PROGRAM_BINARIES && query->value && !described &&
	    program_of((struct program *)call->subject))
		binary_sources_store(call, &program_of((struct program *)call->subject)->recipe);
	free_unwanted();
}

/* Kernels. */

static struct simulated_kernel *kernel_of(struct kernel *kernel)
{
	void **slot = &kernel->object.slot[CLIENT_SIMULATOR];

	if (!*slot)
		*slot = layer_alloc(sizeof(struct simulated_kernel));
	return *slot;
}

const struct simulated_kernel *simulated_kernel_of(const struct kernel *kernel)
{
	const struct simulated_kernel *simulated = kernel->object.slot[CLIENT_SIMULATOR];

	return simulated && simulated->is_ready ? simulated : NULL;
}

/* A library that makes every kernel of a program launches few of them. */
void simulated_programs_created(struct object *object, bool is_wanted)
{
	const struct call *call = layer_thread()->call;

	if (!is_wanted || !call || call->id != CALL_clCreateKernel)
		return;

	struct kernel *kernel = (struct kernel *)object;
	struct simulated_program *program = program_of(kernel->program);

	if (!program || !program->built)
		return;
	simulated_program_pin(program);
	layer_unlock();
	sim_program_prepare_kernel(program->built, kernel->name);
	layer_lock();
	simulated_program_unpin(program);
}

static void note_compiling(bool begins)
{
	if (worker_api.note_compiling)
		worker_api.note_compiling(begins);
}

static bool is_ready_as(const struct simulated_kernel *kernel, unsigned int variant)
{
	return kernel->is_ready && !(variant & ~kernel->variant & SIM_TRACES_COMPARISONS);
}

void simulated_kernel_prepare(struct kernel *kernel, unsigned int variant)
{
	if (is_ready_as(kernel_of(kernel), variant))
		return;

	struct simulated_kernel made = {
		.is_ready = true,
		.variant = variant,
		.program = simulated_program_pin(program_of(kernel->program)),
		.cause = "its program did not come as source",
	};

	if (made.program && made.program->recipe.count) {
		note_compiling(true);
		start(made.program, kernel->object.context);
		made.cause = "memory ran out";
		layer_unlock();
		if (made.program->globals)
			made.kernel = sim_program_get_kernel(made.program->built, kernel->name,
							     variant, &made.cause);
		layer_lock();
		code_coverage_add_program(made.program);
		note_compiling(false);
	}
	if (is_ready_as(kernel_of(kernel), variant)) {
		simulated_program_unpin(made.program);
	} else {
		simulated_program_unpin(kernel_of(kernel)->program);
		*kernel_of(kernel) = made;
	}
}

void simulated_programs_object_freed(struct object *object)
{
	struct simulated_kernel *kernel = object->slot[CLIENT_SIMULATOR];

	if (object->kind == OBJECT_PROGRAM) {
		attach(object, NULL);
	} else if (object->kind == OBJECT_KERNEL && kernel) {
		simulated_program_unpin(kernel->program);
		free(kernel);
	}
}
