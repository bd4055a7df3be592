#include "config.h"

#include "tests/programs/extensions/emulated.h"

#include "tests/programs/extensions/setup.h"

#include <CL/cl_icd.h>
#include <string.h>

static cl_icd_dispatch runtime;

static void *allocate_on_host(cl_context in, const cl_ulong *properties, size_t size,
			      cl_uint alignment, cl_int *status)
{
	(void)properties;
	if (status)
		*status = CL_SUCCESS;
	return runtime.clSVMAlloc(in, CL_MEM_READ_WRITE, size, alignment);
}

static void *allocate(cl_context in, cl_device_id on, const cl_ulong *properties, size_t size,
		      cl_uint alignment, cl_int *status)
{
	(void)on;
	return allocate_on_host(in, properties, size, alignment, status);
}

static cl_int free_at_once(cl_context in, void *pointer)
{
	runtime.clSVMFree(in, pointer);
	return CL_SUCCESS;
}

static cl_int free_when_idle(cl_context in, void *pointer)
{
	runtime.clFinish(queue);
	return free_at_once(in, pointer);
}

static void *CL_API_CALL find(cl_platform_id in, const char *name)
{
	const struct {
		const char *name;
		void *address;
	} functions[] = {
		{"clHostMemAllocINTEL", (void *)allocate_on_host},
		{"clDeviceMemAllocINTEL", (void *)allocate},
		{"clSharedMemAllocINTEL", (void *)allocate},
		{"clMemFreeINTEL", (void *)free_at_once},
		{"clMemBlockingFreeINTEL", (void *)free_when_idle},
		{"clEnqueueMemcpyINTEL", (void *)runtime.clEnqueueSVMMemcpy},
		{"clEnqueueMemFillINTEL", (void *)runtime.clEnqueueSVMMemFill},
		{"clSetKernelArgMemPointerINTEL", (void *)runtime.clSetKernelArgSVMPointer},
		{"clSetKernelArgDevicePointerEXT", (void *)runtime.clSetKernelArgSVMPointer},
	};

	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].address;
	return runtime.clGetExtensionFunctionAddressForPlatform(in, name);
}

static cl_mem CL_API_CALL create_buffer(cl_context in, const cl_mem_properties *properties,
					cl_mem_flags flags, size_t size, void *host_ptr,
					cl_int *status)
{
	if (!properties || properties[0] != MEM_DEVICE_PRIVATE_ADDRESS)
		return runtime.clCreateBufferWithProperties(in, properties, flags, size, host_ptr,
							    status);

	void *storage = runtime.clSVMAlloc(in, CL_MEM_READ_WRITE, size, 0);

	if (host_ptr)
		memcpy(storage, host_ptr, size);
	return runtime.clCreateBuffer(in, CL_MEM_USE_HOST_PTR, size, storage, status);
}

static cl_int CL_API_CALL ask_buffer(cl_mem buffer, cl_mem_info param, size_t size, void *value,
				     size_t *size_ret)
{
	return runtime.clGetMemObjectInfo(buffer,
					  param == MEM_DEVICE_ADDRESS ? CL_MEM_HOST_PTR : param,
					  size, value, size_ret);
}

/* A CPU reaches all memory anyway. */
static cl_int CL_API_CALL set_exec_info(cl_kernel kernel, cl_uint param, size_t size,
					const void *value)
{
	(void)kernel, (void)param, (void)size, (void)value;
	return CL_SUCCESS;
}

void *emulated_look_up(const char *name)
{
	/* Every handle begins with the address of its runtime's table. */
	cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
	void *function;

	if (!table->clGetExtensionFunctionAddressForPlatform(platform,
							     "clSetKernelArgDevicePointerEXT")) {
		runtime = *table;
		table->clGetExtensionFunctionAddressForPlatform = find;
		table->clCreateBufferWithProperties = create_buffer;
		table->clGetMemObjectInfo = ask_buffer;
		table->clSetKernelExecInfo = set_exec_info;
	}
	CHECK((function = clGetExtensionFunctionAddressForPlatform(platform, name)));
	return function;
}
