#include "config.h"

#include "testbench/layer/inject/reuse/direct-transfers.h"

#include "testbench/layer/core/mem-object.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST ((size_t)256 << 10)
#define POCL_NAME "Portable Computing Language"

static cl_icd_dispatch runtime;
static bool is_on;

/* The latest that this thread has made, until the layer has an object for it. */
static _Thread_local struct made {
	cl_mem buffer;
	char *storage;
} made __attribute__((tls_model("initial-exec")));

/* @return in bytes; or 0 unless PoCL's CPU device is the context's only one */
static size_t get_alignment(cl_context context)
{
	char name[sizeof(POCL_NAME)] = "";
	cl_device_id device = NULL;
	cl_platform_id platform = NULL;
	cl_device_type type = 0;
	cl_uint bits = 0;

	if (runtime.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device,
				     NULL))
		return 0;
	runtime.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof(type), &type, NULL);
	runtime.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
				NULL);
	runtime.clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(bits), &bits, NULL);
	runtime.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(name), name, NULL);
	return type & CL_DEVICE_TYPE_CPU && strcmp(name, POCL_NAME) == 0 ? bits / 8 : 0;
}

static void CL_CALLBACK free_storage(cl_mem buffer, void *storage)
{
	(void)buffer;
	free(storage);
}

static cl_mem CL_API_CALL create(cl_context context, cl_mem_flags flags, size_t size,
				 void *contents, cl_int *status)
{
	bool is_plain = (is_on || worker_api.clients.direct_transfers) && size && size <= LARGEST &&
			!(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) &&
			!contents == !(flags & CL_MEM_COPY_HOST_PTR);
	size_t alignment = is_plain ? get_alignment(context) : 0;
	void *storage = NULL;

	made = (struct made){0};
	if (!alignment || posix_memalign(&storage, alignment, size) != 0)
		return runtime.clCreateBuffer(context, flags, size, contents, status);
	if (contents)
		memcpy(storage, contents, size);

	cl_mem buffer = runtime.clCreateBuffer(
		context, (flags & ~(cl_mem_flags)CL_MEM_COPY_HOST_PTR) | CL_MEM_USE_HOST_PTR, size,
		storage, status);

	if (buffer) {
		runtime.clSetMemObjectDestructorCallback(buffer, free_storage, storage);
		made = (struct made){buffer, storage};
	} else {
		free(storage);
	}
	return buffer;
}

void direct_transfers_install(void)
{
	if (layer_next.clCreateBuffer == create)
		return;
	runtime = layer_next;
	layer_next.clCreateBuffer = create;
}

void direct_transfers_arm(struct run_control *run)
{
	is_on = run->has_schedule || run->has_faults;
}

void direct_transfers_disarm(struct run_control *run)
{
	(void)run;
	is_on = false;
}

void direct_transfers_created(struct object *object)
{
	struct mem *mem = (struct mem *)object;

	if (object->kind != OBJECT_MEM || object->handle != made.buffer)
		return;
	mem->storage = made.storage;
	mem->disguised = true;
	made = (struct made){0};
}
