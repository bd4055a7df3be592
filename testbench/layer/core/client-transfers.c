/* Clients' own transfers. */
#include "config.h"

#include "testbench/layer/core/mem-object.h"

#include "testbench/layer/core/api-call.h"

#include <string.h>

static cl_int transfer_svm(cl_command_queue queue, void *to, const void *from, size_t size,
			   void *svm)
{
	cl_map_flags flags = svm == to ? CL_MAP_WRITE : CL_MAP_READ;
	cl_int status = RUNTIME(clEnqueueSVMMap(queue, CL_TRUE, flags, svm, size, 0, NULL, NULL));

	if (status != CL_SUCCESS)
		return status;
	memmove(to, from, size);
	status = RUNTIME(clEnqueueSVMUnmap(queue, svm, 0, NULL, NULL));
	return status == CL_SUCCESS ? RUNTIME(clFinish(queue)) : status;
}

static cl_int transfer_usm(cl_command_queue queue, void *to, const void *from, size_t size)
{
	struct call call = {.id = CALL_clEnqueueMemcpyINTEL,
			    .args.clEnqueueMemcpyINTEL = {queue, CL_TRUE, to, from, .size = size}};

	call_forward(&call);
	return call.status;
}

static cl_int copy(cl_command_queue queue, cl_mem from, size_t from_offset, cl_mem to,
		   size_t to_offset, size_t size)
{
	cl_int status = RUNTIME(
		clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, 0, NULL, NULL));

	return status == CL_SUCCESS ? RUNTIME(clFinish(queue)) : status;
}

/* The CL_MEM_HOST_* flags do not bind copies, so a buffer in between gets round them. */
static cl_mem new_staging(const struct queue *queue, size_t size, const void *contents,
			  cl_int *status)
{
	cl_mem_flags flags = contents ? CL_MEM_COPY_HOST_PTR : 0;
	cl_context context = queue->object.context->object.handle;

	return RUNTIME(clCreateBuffer(context, flags, size, (void *)contents, status));
}

cl_int mem_read(struct queue *queue, struct mem *mem, size_t offset, size_t size, void *to)
{
	cl_command_queue handle = queue_for_held(queue);
	cl_mem buffer = mem->object.handle, staging;
	cl_int status;

	if (!size)
		return CL_SUCCESS;
	if (mem->root->storage) {
		memcpy(to, mem->root->storage + mem->origin + offset, size);
		return CL_SUCCESS;
	}
	if (mem->usm)
		return transfer_usm(handle, to, mem->host_ptr + offset, size);
	if (mem->object.kind == OBJECT_SVM)
		return transfer_svm(handle, to, mem->host_ptr + offset, size,
				    mem->host_ptr + offset);
	if (!(mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)))
		return RUNTIME(clEnqueueReadBuffer(handle, buffer, CL_TRUE, offset, size, to, 0,
						   NULL, NULL));
	staging = new_staging(queue, size, NULL, &status);
	if (!staging)
		return status;
	status = copy(handle, buffer, offset, staging, 0, size);
	if (status == CL_SUCCESS)
		status = RUNTIME(
			clEnqueueReadBuffer(handle, staging, CL_TRUE, 0, size, to, 0, NULL, NULL));
	RUNTIME(clReleaseMemObject(staging));
	return status;
}

cl_int mem_write(struct queue *queue, struct mem *mem, size_t offset, size_t size, const void *from)
{
	cl_command_queue handle = queue_for_held(queue);
	cl_mem buffer = mem->object.handle, staging;
	cl_int status;

	if (!size)
		return CL_SUCCESS;
	if (mem->usm)
		return transfer_usm(handle, mem->host_ptr + offset, from, size);
	if (mem->object.kind == OBJECT_SVM)
		return transfer_svm(handle, mem->host_ptr + offset, from, size,
				    mem->host_ptr + offset);
	if (!(mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))) {
		status = RUNTIME(clEnqueueWriteBuffer(handle, buffer, CL_FALSE, offset, size, from,
						      0, NULL, NULL));
		/* A blocking write may return before the buffer has the data. */
		return status == CL_SUCCESS ? RUNTIME(clFinish(handle)) : status;
	}
	staging = new_staging(queue, size, from, &status);
	if (!staging)
		return status;
	status = copy(handle, staging, 0, buffer, offset, size);
	RUNTIME(clReleaseMemObject(staging));
	return status;
}

/* A pattern must divide the size, so an odd one gets a byte of the word. */
static cl_int fill_usm(cl_command_queue queue, const struct mem *mem, uint32_t word)
{
	struct call call = {
		.id = CALL_clEnqueueMemFillINTEL,
		.args.clEnqueueMemFillINTEL = {queue, mem->host_ptr, &word,
					       mem->size % sizeof(word) ? 1 : sizeof(word),
					       .size = mem->size}};

	call_forward(&call);
	return call.status;
}

static cl_int enqueue_fill(cl_command_queue queue, const struct mem *mem, uint32_t word)
{
	static const size_t origin[3];
	const uint32_t color[4] = {word, word, word, word};
	cl_int status;

	if (mem->usm)
		return fill_usm(queue, mem, word);
	if (mem->object.kind == OBJECT_MEM)
		return RUNTIME(clEnqueueFillImage(queue, mem->object.handle, color, origin,
						  mem->extent, 0, NULL, NULL));
	status = RUNTIME(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, mem->host_ptr, mem->size, 0,
					 NULL, NULL));
	if (status != CL_SUCCESS)
		return status;
	span_fill(mem->host_ptr, mem->size, word);
	return RUNTIME(clEnqueueSVMUnmap(queue, mem->host_ptr, 0, NULL, NULL));
}

/* On a queue that lasts no longer, or it would keep the context alive. */
static cl_int fill_on(cl_device_id device, const struct mem *mem, uint32_t word)
{
	cl_context context = mem->object.context->object.handle;
	cl_int status;
	cl_command_queue queue = RUNTIME(clCreateCommandQueue(context, device, 0, &status));

	if (!queue)
		return status;
	status = enqueue_fill(queue, mem, word);
	if (status == CL_SUCCESS)
		status = RUNTIME(clFinish(queue));
	RUNTIME(clReleaseCommandQueue(queue));
	return status;
}

cl_int mem_fill_new(const struct mem *mem, uint32_t word)
{
	cl_device_id devices[256] = {0};
	cl_int status = CL_INVALID_CONTEXT;

	if (mem->object.context)
		RUNTIME(clGetContextInfo(mem->object.context->object.handle, CL_CONTEXT_DEVICES,
					 sizeof(devices), devices, NULL));
	/* Not every device of a context need have images or SVM. */
	for (size_t i = 0;
	     status != CL_SUCCESS && i < sizeof(devices) / sizeof(*devices) && devices[i]; i++)
		status = fill_on(devices[i], mem, word);
	return status;
}
