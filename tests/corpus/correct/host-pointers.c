/*
 * Buffers lie over the caller's arrays. Two such buffers must not share memory, so one lock keeps
 * requests apart, and a second input that overlaps the first is copied.
 */
#include "common.h"

#include <stdint.h>

int shutdown_driver(CLObject *ocl)
{
	close_device(ocl);
	free(ocl);
	return 0;
}

CLObject *init_driver(void)
{
	CLObject *ocl = calloc(1, sizeof(*ocl));

	if (ocl && open_device(ocl, 0)) {
		shutdown_driver(ocl);
		return NULL;
	}
	return ocl;
}

static bool inputs_overlap(const struct request *r)
{
	uintptr_t a = (uintptr_t)r->input1, b = (uintptr_t)r->input2;

	return (a < b ? b - a : a - b) < r->count * sizeof(int);
}

static cl_int wrap_arrays(cl_context context, const struct request *r, cl_mem *mem)
{
	cl_mem_flags use = CL_MEM_USE_HOST_PTR, copy = CL_MEM_COPY_HOST_PTR;
	cl_mem_flags second = inputs_overlap(r) ? copy : use;
	size_t size = r->count * sizeof(int);
	int word = BUSY;
	cl_int err;

	mem[INPUT1] = clCreateBuffer(context, CL_MEM_READ_ONLY | use, size, r->input1, &err);
	if (err)
		return err;
	mem[INPUT2] = clCreateBuffer(context, CL_MEM_READ_ONLY | second, size, r->input2, &err);
	if (err)
		return err;
	mem[OUTPUT] = clCreateBuffer(context, CL_MEM_WRITE_ONLY | use, size, r->output, &err);
	if (err)
		return err;
	mem[STATUS] = clCreateBuffer(context, CL_MEM_READ_WRITE | copy, sizeof(word), &word, &err);
	return err;
}

static cl_int launch(CLObject *ocl, const cl_mem *mem, size_t count, int *status)
{
	cl_command_queue queue = ocl->command_queue;
	size_t global = whole_groups(count), local = group_size;
	cl_event done;
	cl_int err;

	err = clEnqueueNDRangeKernel(queue, ocl->kernel, 1, NULL, &global, &local, 0, NULL, &done);
	if (!err)
		err = await(queue, done);
	if (err)
		return err;
	return clEnqueueReadBuffer(queue, mem[STATUS], CL_TRUE, 0, 4, status, 0, NULL, NULL);
}

/* The device may have worked on a copy, which only a map brings home. */
static cl_int bring_home(cl_command_queue queue, cl_mem buffer, size_t size)
{
	cl_event done;
	cl_int err;
	void *view;

	view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL,
				  &err);
	if (!err)
		err = clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, &done);
	return err ? err : await(queue, done);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	cl_mem mem[N_BUFFERS] = {0};
	int status = BUSY;
	cl_int err;

	if (count == 0)
		return 0;
	pthread_mutex_lock(&ocl->device_lock);
	err = wrap_arrays(ocl->context, &request, mem);
	if (!err)
		err = set_arguments(ocl->kernel, mem, &request);
	for (int tries = 0; !err && status == BUSY && tries < MAX_ITERS; tries++)
		err = launch(ocl, mem, count, &status);
	if (!err && status == 0)
		err = bring_home(ocl->command_queue, mem[OUTPUT], count * sizeof(int));
	release_buffers(mem);
	pthread_mutex_unlock(&ocl->device_lock);
	return err ? err : status;
}
