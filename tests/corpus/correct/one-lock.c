/* One mutex around the whole request, fresh buffers each time, and transfers that block. */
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

static cl_int upload(cl_command_queue queue, const cl_mem *mem, const struct request *r)
{
	size_t size = r->count * sizeof(int);
	cl_int err;

	err = clEnqueueWriteBuffer(queue, mem[INPUT1], CL_TRUE, 0, size, r->input1, 0, NULL, NULL);
	if (err)
		return err;
	err = clEnqueueWriteBuffer(queue, mem[INPUT2], CL_TRUE, 0, size, r->input2, 0, NULL, NULL);
	if (err)
		return err;
	return clEnqueueWriteBuffer(queue, mem[STATUS], CL_TRUE, 0, 4, &busy_word, 0, NULL, NULL);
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

static cl_int download(cl_command_queue queue, const cl_mem *mem, const struct request *r)
{
	size_t size = r->count * sizeof(int);

	return clEnqueueReadBuffer(queue, mem[OUTPUT], CL_TRUE, 0, size, r->output, 0, NULL, NULL);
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
	err = create_buffers(ocl->context, 0, count, mem);
	if (!err)
		err = upload(ocl->command_queue, mem, &request);
	if (!err)
		err = set_arguments(ocl->kernel, mem, &request);
	for (int tries = 0; !err && status == BUSY && tries < MAX_ITERS; tries++)
		err = launch(ocl, mem, count, &status);
	if (!err && status == 0)
		err = download(ocl->command_queue, mem, &request);
	release_buffers(mem);
	pthread_mutex_unlock(&ocl->device_lock);
	return err ? err : status;
}
