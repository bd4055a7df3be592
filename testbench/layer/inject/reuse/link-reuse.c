#include "config.h"

#include "testbench/layer/inject/reuse/link-reuse.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/inject/reuse/build-reuse.h"

#include <stdlib.h>
#include <string.h>

#define MAX_HEADERS 8

/* A compilation that has succeeded, or would. It holds a reference to its program and headers. */
struct unit {
	cl_program program;
	cl_device_id device;
	struct build_key key;
	char *options;
	bool is_put_off;
	cl_uint n_headers;
	cl_program headers[MAX_HEADERS];
	char *names[MAX_HEADERS];
};

static cl_icd_dispatch runtime;
static struct unit *units;
static size_t n_units;

/* With the lock. */
static struct unit *find(cl_program program)
{
	for (size_t i = 0; i < n_units; i++)
		if (units[i].program == program)
			return &units[i];
	return NULL;
}

/* Its pointers last while the application holds the program. Zeros if it is no unit. */
static struct unit look_up(cl_program program)
{
	layer_lock();

	const struct unit *found = find(program);
	struct unit unit = found ? *found : (struct unit){0};

	layer_unlock();
	return unit;
}

static void catch_up(cl_program program)
{
	struct unit unit = look_up(program), *kept;

	if (!unit.is_put_off)
		return;
	runtime.clCompileProgram(program, 1, &unit.device, unit.options, unit.n_headers,
				 unit.n_headers ? unit.headers : NULL,
				 unit.n_headers ? (const char **)unit.names : NULL, NULL, NULL);
	layer_lock();
	if ((kept = find(program)))
		kept->is_put_off = false;
	layer_unlock();
}

static void keep(struct unit unit, const char *options, const cl_program *headers,
		 const char *const *names)
{
	runtime.clRetainProgram(unit.program);
	unit.options = layer_copy_text(options);
	for (cl_uint i = 0; i < unit.n_headers; i++) {
		runtime.clRetainProgram(headers[i]);
		unit.headers[i] = headers[i];
		unit.names[i] = layer_copy_text(names[i]);
	}
	layer_lock();
	*LAYER_PUSH(units, n_units) = unit;
	layer_unlock();
}

static void forget(cl_program program)
{
	layer_lock();

	struct unit *found = find(program), unit = found ? *found : (struct unit){0};

	if (found)
		*found = units[--n_units];
	layer_unlock();
	if (!unit.program)
		return;
	for (cl_uint i = 0; i < unit.n_headers; i++) {
		runtime.clReleaseProgram(unit.headers[i]);
		free(unit.names[i]);
	}
	runtime.clReleaseProgram(program);
	free(unit.options);
}

/* @return false if it is nothing that could be put off */
static bool make_compile_key(struct build_key *key, cl_program program, const char *options,
			     cl_uint n_headers, const cl_program *headers, const char *const *names)
{
	bool is_known = n_headers <= MAX_HEADERS && !n_headers == !headers &&
			!n_headers == !names && build_reuse_add_source(key, program);

	build_key_add_text(key, options);
	for (cl_uint i = 0; is_known && i < n_headers; i++) {
		is_known = build_reuse_add_source(key, headers[i]);
		build_key_add_text(key, names[i]);
	}
	build_key_add_text(key, "compile");
	return is_known;
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint n_devices,
				  const cl_device_id *devices, const char *options,
				  cl_uint n_headers, const cl_program *headers, const char **names,
				  program_fn *notify, void *user_data)
{
	struct unit unit = {program, build_reuse_find_device(program, n_devices, devices),
			    .n_headers = n_headers};
	cl_int status = CL_SUCCESS;

	catch_up(program);
	forget(program);

	bool has_key = !notify && !user_data && unit.device &&
		       build_reuse_is_unbuilt(program, unit.device) &&
		       make_compile_key(&unit.key, program, options, n_headers, headers, names);

	unit.is_put_off = has_key && build_reuse_has_succeeded(unit.device, unit.key);
	if (!unit.is_put_off)
		status = runtime.clCompileProgram(program, n_devices, devices, options, n_headers,
						  headers, names, notify, user_data);
	if (!has_key || status != CL_SUCCESS)
		return status;
	build_reuse_note_success(unit.device, unit.key, NULL);
	keep(unit, options, headers, names);
	return CL_SUCCESS;
}

static bool belongs_to(cl_program program, cl_context context)
{
	cl_context own;

	return !runtime.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &own,
					 NULL) &&
	       own == context;
}

/* @return false unless it makes an executable of units */
static bool make_link_key(struct build_key *key, cl_context context, cl_device_id device,
			  const char *options, cl_uint n_inputs, const cl_program *inputs)
{
	if (!device || (options && strstr(options, "-create-library")))
		return false;
	build_key_add_text(key, options);
	for (cl_uint i = 0; i < n_inputs; i++) {
		struct unit unit = look_up(inputs[i]);

		if (unit.device != device || !belongs_to(inputs[i], context))
			return false;
		build_key_add(key, &unit.key, sizeof(unit.key));
	}
	build_key_add_text(key, "link");
	return true;
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint n_devices,
					   const cl_device_id *devices, const char *options,
					   cl_uint n_inputs, const cl_program *inputs,
					   program_fn *notify, void *user_data, cl_int *status_ret)
{
	bool is_plain = n_inputs && inputs && !notify && !user_data && look_up(inputs[0]).program;
	cl_device_id device =
		is_plain ? build_reuse_find_device(inputs[0], n_devices, devices) : NULL;
	struct build_key key = {0};
	bool has_key = make_link_key(&key, context, device, options, n_inputs, inputs);
	cl_program program = has_key ? build_reuse_recall(context, device, key) : NULL;
	cl_int status = CL_SUCCESS;

	if (!program) {
		for (cl_uint i = 0; inputs && i < n_inputs; i++)
			catch_up(inputs[i]);
		program = runtime.clLinkProgram(context, n_devices, devices, options, n_inputs,
						inputs, notify, user_data, &status);
		if (has_key && status == CL_SUCCESS)
			build_reuse_note_success(device, key, program);
	}
	if (status_ret)
		*status_ret = status;
	return program;
}

static cl_int CL_API_CALL build(cl_program program, cl_uint n_devices, const cl_device_id *devices,
				const char *options, program_fn *notify, void *user_data)
{
	catch_up(program);
	forget(program);
	return runtime.clBuildProgram(program, n_devices, devices, options, notify, user_data);
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info param, size_t size,
					   void *value, size_t *size_ret)
{
	if (param == CL_PROGRAM_BINARY_SIZES || param == CL_PROGRAM_BINARIES)
		catch_up(program);
	return runtime.clGetProgramInfo(program, param, size, value, size_ret);
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
					 cl_program_build_info param, size_t size, void *value,
					 size_t *size_ret)
{
	catch_up(program);
	return runtime.clGetProgramBuildInfo(program, device, param, size, value, size_ret);
}

static cl_int CL_API_CALL release(cl_program program)
{
	cl_uint count = 0;

	if (look_up(program).program)
		runtime.clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof(count), &count,
					 NULL);
	/* The unit's own reference, and the application's last. */
	if (count == 2)
		forget(program);
	return runtime.clReleaseProgram(program);
}

void link_reuse_install(void)
{
	runtime = layer_next;
	if (!runtime.clCompileProgram || !runtime.clLinkProgram)
		return;
	layer_next.clCompileProgram = compile;
	layer_next.clLinkProgram = link_program;
	layer_next.clBuildProgram = build;
	layer_next.clGetProgramInfo = get_program_info;
	layer_next.clGetProgramBuildInfo = get_build_info;
	layer_next.clReleaseProgram = release;
}
