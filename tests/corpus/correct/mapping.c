/* No lock and no transfers: each request has a kernel of its own, and maps its buffers. */
#include "common.h"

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

static cl_int unmap(cl_command_queue queue, cl_mem buffer, void *view)
{
	cl_event done;
	cl_int err = clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, &done);

	return err ? err : await(queue, done);
}

static cl_int put(cl_command_queue queue, cl_mem buffer, const int *from, size_t count)
{
	cl_map_flags flags = CL_MAP_WRITE_INVALIDATE_REGION;
	size_t size = count * sizeof(int);
	cl_int err;
	void *to = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, &err);

	if (err)
		return err;
	memcpy(to, from, size);
	return unmap(queue, buffer, to);
}

static cl_int get(cl_command_queue queue, cl_mem buffer, int *to, size_t count)
{
	size_t size = count * sizeof(int);
	cl_int err;
	void *from;

	from = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL,
				  &err);
	if (err)
		return err;
	memcpy(to, from, size);
	return unmap(queue, buffer, from);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t count)
{
	size_t global = whole_groups(count);
	cl_event done;
	cl_int err;

	err = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &group_size, 0, NULL, &done);
	return err ? err : await(queue, done);
}

static int serve(cl_command_queue queue, cl_kernel kernel, cl_mem *buffers, const struct request *r)
{
	int status = BUSY;
	cl_int err = put(queue, buffers[INPUT1], r->input1, r->count);

	if (!err)
		err = put(queue, buffers[INPUT2], r->input2, r->count);
	if (!err)
		err = put(queue, buffers[STATUS], &busy_word, 1);
	if (!err)
		err = set_arguments(kernel, buffers, r);
	for (int tries = 0; !err && status == BUSY && tries < MAX_ITERS; tries++) {
		err = launch(queue, kernel, r->count);
		if (!err)
			err = get(queue, buffers[STATUS], &status, 1);
	}
	if (!err && status == 0)
		err = get(queue, buffers[OUTPUT], r->output, r->count);
	return err ? err : status;
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	cl_mem buffers[N_BUFFERS] = {0};
	cl_kernel kernel;
	int result;

	if (count == 0)
		return 0;
	kernel = clCreateKernel(ocl->program, "firmware", &result);
	if (result)
		return result;
	result = create_buffers(ocl->context, CL_MEM_ALLOC_HOST_PTR, count, buffers);
	if (result == 0)
		result = serve(ocl->command_queue, kernel, buffers, &request);
	release_buffers(buffers);
	clReleaseKernel(kernel);
	return result;
}
