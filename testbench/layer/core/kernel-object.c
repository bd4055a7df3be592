#include "config.h"

#include "testbench/layer/core/kernel-object.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/control.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/program-object.h"

#include <stdlib.h>
#include <string.h>

static void arg_free(struct arg *arg)
{
	if (!arg || --arg->users)
		return;
	object_unpin(arg->object);
	free(arg);
}

struct arg **args_share(struct arg *const *args, size_t count)
{
	if (!count)
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (args[i])
			args[i]->users++;
	return layer_copy(args, count * sizeof(*args));
}

void args_free(struct arg **args, size_t count)
{
	for (size_t i = 0; i < count; i++)
		arg_free(args[i]);
	free(args);
}

static char *ask_name(cl_kernel handle)
{
	size_t size = 0;
	char *name;

	RUNTIME(clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size));
	name = layer_alloc(size + 1);
	RUNTIME(clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL));
	return name;
}

static void add_kernel(struct call *call, cl_kernel handle, struct program *program)
{
	struct kernel *kernel = layer_alloc(sizeof(*kernel));

	kernel->program = object_pin(program);
	kernel->name = ask_name(handle);
	ASK(clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, kernel->n_args);
	kernel->args = layer_alloc(kernel->n_args * sizeof(*kernel->args));
	object_add(kernel, OBJECT_KERNEL, handle, program->object.context, call);
}

static void add_clone(struct call *call, const struct kernel *original)
{
	struct kernel *kernel = layer_alloc(sizeof(*kernel));

	kernel->program = object_pin(original->program);
	kernel->name = layer_copy_text(original->name);
	kernel->n_args = original->n_args;
	kernel->args = args_share(original->args, original->n_args);
	kernel->forgot_args = original->forgot_args;
	kernel->object.opaque = original->object.opaque;
	kernel->n_exec_info = original->n_exec_info;
	kernel->exec_info = args_share(original->exec_info, original->n_exec_info);
	object_add(kernel, OBJECT_KERNEL, call->result, original->object.context, call);
}

void track_kernel(struct call *call)
{
	call_forward(call);
	if (!call->result || !call->subject)
		return;
	if (call->id == CALL_clCloneKernel)
		add_clone(call, (struct kernel *)call->subject);
	else
		add_kernel(call, call->result, (struct program *)call->subject);
}

void track_kernels(struct call *call)
{
	cl_kernel *handles = call->args.clCreateKernelsInProgram.kernels;
	cl_uint count = call_forward_counting(call, handles);

	for (cl_uint i = 0; call->subject && i < count; i++)
		add_kernel(call, handles[i], (struct program *)call->subject);
}

static struct arg *new_arg(struct call *call, const void *value, size_t size)
{
	struct arg *arg = layer_alloc(sizeof(*arg) + (value ? size : 0));

	arg->kind = value ? ARG_BYTES : ARG_EMPTY;
	arg->thread = call->thread->id;
	arg->stack = worker_api.simulator ? call_site(call) : 0;
	arg->serial = call->serial;
	arg->setter = call->id;
	arg->users = 1;
	arg->size = size;
	if (value)
		memcpy(arg->bytes, value, size);
	return arg;
}

static struct object *object_named_by(const struct arg *arg)
{
	static const enum object_kind kinds[] = {OBJECT_MEM, OBJECT_SAMPLER, OBJECT_QUEUE};
	struct object *object = NULL;
	void *handle;

	if (arg->kind == ARG_EMPTY || arg->size != sizeof(handle))
		return NULL;
	memcpy(&handle, arg->bytes, sizeof(handle));
	if (arg->setter == CALL_clSetKernelArgDevicePointerEXT)
		return (struct object *)mem_find_by_device_address(handle);
	if (arg->kind == ARG_SVM)
		return (struct object *)mem_find_svm(handle);
	for (size_t i = 0; !object && i < COUNT_OF(kinds); i++)
		object = object_find_usable(kinds[i], handle);
	return object;
}

static void set_arg(struct kernel *kernel, cl_uint index, struct arg *arg)
{
	arg->object = object_pin(object_named_by(arg));
	if (index < kernel->n_args) {
		arg_free(kernel->args[index]);
		kernel->args[index] = arg;
	} else {
		arg_free(arg);
	}
}

size_t arg_get_offset(const struct arg *arg)
{
	const char *pointer;

	memcpy(&pointer, arg->bytes, sizeof(pointer));
	return (size_t)(pointer - ((const struct mem *)arg->object)->address);
}

static bool lists_pointers(cl_uint param)
{
	return param == CL_KERNEL_EXEC_INFO_SVM_PTRS ||
	       param == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
	       param == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT;
}

size_t exec_info_count_listed(const struct arg *setting)
{
	return lists_pointers(setting->param) && setting->kind == ARG_BYTES
		       ? setting->size / sizeof(void *)
		       : 0;
}

struct mem *exec_info_get_listed(const struct arg *setting, size_t index)
{
	const void *pointer;

	memcpy(&pointer, setting->bytes + index * sizeof(pointer), sizeof(pointer));
	return setting->param == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT
		       ? mem_find_by_device_address(pointer)
		       : mem_find_svm(pointer);
}

static enum usm_kind usm_kind_of(cl_uint param)
{
	switch (param) {
	case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
		return USM_HOST;
	case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
		return USM_DEVICE;
	case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
		return USM_SHARED;
	default:
		return USM_NONE;
	}
}

enum usm_kind exec_info_get_usm_kind(const struct arg *setting)
{
	bool is_on = setting->kind == ARG_BYTES && setting->size == sizeof(cl_bool) &&
		     *(const cl_bool *)setting->bytes;

	return is_on ? usm_kind_of(setting->param) : USM_NONE;
}

static void set_exec_info(struct kernel *kernel, cl_uint param, struct arg *setting)
{
	size_t i = 0;

	setting->param = param;
	kernel->object.opaque |= !lists_pointers(param) && !usm_kind_of(param) &&
				 param != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
	while (i < kernel->n_exec_info && kernel->exec_info[i]->param != param)
		i++;
	if (i < kernel->n_exec_info)
		arg_free(kernel->exec_info[i]);
	else
		kernel->exec_info =
			layer_resize(kernel->exec_info, ++kernel->n_exec_info * sizeof(setting));
	kernel->exec_info[i] = setting;
}

void track_arg(struct call *call)
{
	const struct clSetKernelArg_args *plain = &call->args.clSetKernelArg;
	const struct clSetKernelArgSVMPointer_args *svm = &call->args.clSetKernelArgSVMPointer;
	const struct clSetKernelExecInfo_args *info = &call->args.clSetKernelExecInfo;
	struct kernel *kernel = (struct kernel *)call->subject;

	call_forward(call);
	if (!kernel || call->status != CL_SUCCESS)
		return;
	if (call->id == CALL_clSetKernelArg) {
		set_arg(kernel, plain->index, new_arg(call, plain->value, plain->size));
	} else if (call_sets_pointer(call->id)) {
		struct arg *arg = new_arg(call, &svm->pointer, sizeof(svm->pointer));

		arg->kind = ARG_SVM;
		set_arg(kernel, svm->index, arg);
	} else {
		set_exec_info(kernel, info->param, new_arg(call, info->value, info->size));
	}
}

void kernel_forget_state(struct kernel *kernel, bool only_args)
{
	for (cl_uint i = 0; i < kernel->n_args; i++) {
		arg_free(kernel->args[i]);
		kernel->args[i] = NULL;
	}
	kernel->forgot_args = true;
	kernel->object.opaque |= !only_args;
}

void kernel_retire(struct kernel *kernel)
{
	cl_kernel spare = kernel->spare;

	kernel->spare = NULL;
	if (spare)
		RUNTIME(clReleaseKernel(spare));
}

void kernel_clear(struct kernel *kernel)
{
	params_free(kernel->params, kernel->n_args);
	args_free(kernel->args, kernel->n_args);
	args_free(kernel->exec_info, kernel->n_exec_info);
	object_unpin(kernel->program);
	free(kernel->name);
}
