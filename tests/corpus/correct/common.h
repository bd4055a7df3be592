/* What every driver here needs, whatever its style: the device, the firmware and its arguments. */
#ifndef COMMON_H
#define COMMON_H

#include "driver.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef MAX_ITERS
#define MAX_ITERS 100
#endif

#ifdef GPU
#define DEVICE_TYPE CL_DEVICE_TYPE_GPU
#else
#define DEVICE_TYPE CL_DEVICE_TYPE_ALL
#endif

#define MAX_SOURCE_BYTES 65536
#define BUSY (-1)

/* The firmware's buffers, in the order of its arguments. */
enum {
	INPUT1,
	INPUT2,
	OUTPUT,
	STATUS,
	N_BUFFERS
};

struct request {
	unsigned int count;
	int *input1, *input2;
	int w1, w2;
	int *output;
};

static const int busy_word = BUSY;
static const size_t group_size = 64;

static inline size_t whole_groups(size_t count)
{
	return (count + group_size - 1) / group_size * group_size;
}

static inline cl_int build_firmware(CLObject *ocl)
{
	char text[MAX_SOURCE_BYTES];
	const char *source = text;
	FILE *file = fopen("firmware.cl", "r");
	cl_int err;

	if (!file)
		return CL_INVALID_VALUE;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);

	ocl->program = clCreateProgramWithSource(ocl->context, 1, &source, NULL, &err);
	if (!err)
		err = clBuildProgram(ocl->program, 1, &ocl->device_id, NULL, NULL, NULL);
	if (!err)
		ocl->kernel = clCreateKernel(ocl->program, "firmware", &err);
	return err;
}

/* @p ocl starts as zeros, and needs close_device() whether or not this succeeds. */
static inline cl_int open_device(CLObject *ocl, cl_command_queue_properties order)
{
	cl_platform_id platform;
	cl_int err = clGetPlatformIDs(1, &platform, NULL);

	pthread_mutex_init(&ocl->device_lock, NULL);
	if (!err)
		err = clGetDeviceIDs(platform, DEVICE_TYPE, 1, &ocl->device_id, NULL);
	if (!err)
		ocl->context = clCreateContext(NULL, 1, &ocl->device_id, NULL, NULL, &err);
	if (!err)
		ocl->command_queue =
			clCreateCommandQueue(ocl->context, ocl->device_id, order, &err);
	return err ? err : build_firmware(ocl);
}

static inline void close_device(CLObject *ocl)
{
	if (ocl->kernel)
		clReleaseKernel(ocl->kernel);
	if (ocl->program)
		clReleaseProgram(ocl->program);
	if (ocl->command_queue)
		clReleaseCommandQueue(ocl->command_queue);
	if (ocl->context)
		clReleaseContext(ocl->context);
	pthread_mutex_destroy(&ocl->device_lock);
}

/* @p buffers start as NULL, and need release_buffers() whether or not this succeeds. */
static inline cl_int create_buffers(cl_context context, cl_mem_flags flags, size_t count,
				    cl_mem *buffers)
{
	cl_int err = CL_SUCCESS;

	for (int i = 0; i < N_BUFFERS && !err; i++) {
		size_t size = (i == STATUS ? 1 : count) * sizeof(int);
		cl_mem_flags access = i < OUTPUT ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;

		buffers[i] = clCreateBuffer(context, flags | access, size, NULL, &err);
	}
	return err;
}

static inline void release_buffers(cl_mem *buffers)
{
	for (int i = 0; i < N_BUFFERS; i++) {
		if (buffers[i])
			clReleaseMemObject(buffers[i]);
		buffers[i] = NULL;
	}
}

static inline cl_int set_arguments(cl_kernel kernel, const cl_mem *buffers, const struct request *r)
{
	cl_int err = CL_SUCCESS;

	for (cl_uint i = 0; i < N_BUFFERS && !err; i++)
		err = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
	if (!err)
		err = clSetKernelArg(kernel, 4, sizeof(r->w1), &r->w1);
	if (!err)
		err = clSetKernelArg(kernel, 5, sizeof(r->w2), &r->w2);
	if (!err)
		err = clSetKernelArg(kernel, 6, sizeof(r->count), &r->count);
	return err;
}

/* Waits for the command of @p event, and releases that. Either wait may fail, but not both. */
static inline cl_int await(cl_command_queue queue, cl_event event)
{
	cl_int err = clWaitForEvents(1, &event);

	if (err)
		clFinish(queue);
	clReleaseEvent(event);
	return err;
}

#endif
