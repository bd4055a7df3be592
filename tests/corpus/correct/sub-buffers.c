/*
 * A request makes one allocation and cuts it into sub-buffers. It has its own kernel and its own
 * out-of-order queue, which it orders with barriers. The status word is set by a fill.
 */
#include "common.h"

#define MAX_COMMANDS 6

struct job {
	const struct request *request;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem whole, parts[N_BUFFERS];
	cl_event events[MAX_COMMANDS];
	cl_uint n_events;
};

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

static cl_int cut_buffers(const CLObject *ocl, struct job *j)
{
	size_t size = j->request->count * sizeof(int), stride;
	cl_uint bits;
	cl_int err;

	err = clGetDeviceInfo(ocl->device_id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(bits), &bits,
			      NULL);
	if (err)
		return err;
	stride = (size + bits / 8 - 1) / (bits / 8) * (bits / 8);
	j->whole = clCreateBuffer(ocl->context, CL_MEM_READ_WRITE, N_BUFFERS * stride, NULL, &err);
	for (int i = 0; i < N_BUFFERS && !err; i++) {
		cl_buffer_region region = {i * stride, i == STATUS ? sizeof(int) : size};

		j->parts[i] =
			clCreateSubBuffer(j->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);
	}
	return err;
}

/* Counts the event of a command that was given next_event(), if it was enqueued. */
static cl_int track(struct job *j, cl_int err)
{
	j->n_events += !err;
	return err;
}

static cl_event *next_event(struct job *j)
{
	return &j->events[j->n_events];
}

static cl_int write_part(struct job *j, int part, const int *from)
{
	size_t size = j->request->count * sizeof(int);
	cl_event *event = next_event(j);
	cl_mem to = j->parts[part];

	return track(j,
		     clEnqueueWriteBuffer(j->queue, to, CL_FALSE, 0, size, from, 0, NULL, event));
}

static cl_int read_part(struct job *j, int part, int *to, size_t count)
{
	size_t size = count * sizeof(int);
	cl_event *event = next_event(j);
	cl_mem from = j->parts[part];

	return track(j, clEnqueueReadBuffer(j->queue, from, CL_FALSE, 0, size, to, 0, NULL, event));
}

static cl_int enqueue_all(struct job *j, int *status)
{
	const struct request *r = j->request;
	size_t global = whole_groups(r->count);
	int word = BUSY; /* a fill copies its pattern at once */
	cl_int err = write_part(j, INPUT1, r->input1);

	if (!err)
		err = write_part(j, INPUT2, r->input2);
	if (!err)
		err = track(j, clEnqueueFillBuffer(j->queue, j->parts[STATUS], &word, sizeof(word),
						   0, sizeof(word), 0, NULL, next_event(j)));
	if (!err)
		err = clEnqueueBarrierWithWaitList(j->queue, 0, NULL, NULL);
	if (!err)
		err = track(j, clEnqueueNDRangeKernel(j->queue, j->kernel, 1, NULL, &global,
						      &group_size, 0, NULL, next_event(j)));
	if (!err)
		err = clEnqueueBarrierWithWaitList(j->queue, 0, NULL, NULL);
	if (!err)
		err = read_part(j, STATUS, status, 1);
	return err ? err : read_part(j, OUTPUT, r->output, r->count);
}

static int try_once(struct job *j)
{
	int status = BUSY;
	cl_int err = enqueue_all(j, &status);
	cl_int failure = j->n_events ? clWaitForEvents(j->n_events, j->events) : CL_SUCCESS;

	if (failure)
		clFinish(j->queue);
	while (j->n_events)
		clReleaseEvent(j->events[--j->n_events]);
	if (err)
		return err;
	return failure ? failure : status;
}

static cl_int open_job(const CLObject *ocl, struct job *j)
{
	cl_command_queue_properties order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	cl_int err;

	j->queue = clCreateCommandQueue(ocl->context, ocl->device_id, order, &err);
	if (!err)
		j->kernel = clCreateKernel(ocl->program, "firmware", &err);
	if (!err)
		err = cut_buffers(ocl, j);
	return err ? err : set_arguments(j->kernel, j->parts, j->request);
}

static void close_job(struct job *j)
{
	if (j->whole)
		clReleaseMemObject(j->whole);
	release_buffers(j->parts);
	if (j->kernel)
		clReleaseKernel(j->kernel);
	if (j->queue)
		clReleaseCommandQueue(j->queue);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct job job = {.request = &request};
	int result;

	if (count == 0)
		return 0;
	result = open_job(ocl, &job);
	if (result == 0) {
		int tries = 0;

		do
			result = try_once(&job);
		while (result == BUSY && ++tries < MAX_ITERS);
	}
	close_job(&job);
	return result;
}
