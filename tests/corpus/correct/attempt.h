/* One try at a request, as commands that do not block. Each has an event, since any may fail. */
#ifndef ATTEMPT_H
#define ATTEMPT_H

#include "common.h"

enum {
	WRITE_INPUT1,
	WRITE_INPUT2,
	WRITE_STATUS,
	LAUNCH,
	READ_STATUS,
	READ_OUTPUT,
	N_COMMANDS
};

struct attempt {
	const struct request *request;
	const cl_mem *buffers;
	cl_event events[N_COMMANDS]; /* NULL from the first command that was not enqueued */
	int status;
};

static inline cl_int enqueue_writes(cl_command_queue queue, struct attempt *a)
{
	const struct request *r = a->request;
	size_t size = r->count * sizeof(int);
	cl_int err;

	err = clEnqueueWriteBuffer(queue, a->buffers[INPUT1], CL_FALSE, 0, size, r->input1, 0, NULL,
				   &a->events[WRITE_INPUT1]);
	if (!err)
		err = clEnqueueWriteBuffer(queue, a->buffers[INPUT2], CL_FALSE, 0, size, r->input2,
					   0, NULL, &a->events[WRITE_INPUT2]);
	if (!err)
		err = clEnqueueWriteBuffer(queue, a->buffers[STATUS], CL_FALSE, 0, sizeof(int),
					   &busy_word, 0, NULL, &a->events[WRITE_STATUS]);
	return err;
}

/* The wait lists let the three parts of an attempt go to any queues, in order or not. */
static inline cl_int enqueue_launch(cl_command_queue queue, cl_kernel kernel, struct attempt *a)
{
	size_t global = whole_groups(a->request->count);
	const cl_event *writes = &a->events[WRITE_INPUT1];
	cl_int err = set_arguments(kernel, a->buffers, a->request);

	if (err)
		return err;
	return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &group_size, 3, writes,
				      &a->events[LAUNCH]);
}

static inline cl_int enqueue_reads(cl_command_queue queue, struct attempt *a)
{
	const struct request *r = a->request;
	const cl_event *launch = &a->events[LAUNCH];
	size_t size = r->count * sizeof(int);
	cl_int err;

	err = clEnqueueReadBuffer(queue, a->buffers[STATUS], CL_FALSE, 0, sizeof(int), &a->status,
				  1, launch, &a->events[READ_STATUS]);
	if (!err)
		err = clEnqueueReadBuffer(queue, a->buffers[OUTPUT], CL_FALSE, 0, size, r->output,
					  1, launch, &a->events[READ_OUTPUT]);
	return err;
}

static inline cl_uint count_enqueued(const struct attempt *a)
{
	cl_uint count = 0;

	while (count < N_COMMANDS && a->events[count])
		count++;
	return count;
}

static inline cl_int wait_for_enqueued(const struct attempt *a)
{
	cl_uint count = count_enqueued(a);

	return count ? clWaitForEvents(count, a->events) : CL_SUCCESS;
}

static inline void release_events(struct attempt *a)
{
	for (int i = 0; i < N_COMMANDS && a->events[i]; i++)
		clReleaseEvent(a->events[i]);
}

/* Leaves nothing in flight. @return @p err, or else a command's failure, or else the status word */
static inline int conclude(cl_command_queue queue, struct attempt *a, cl_int err)
{
	cl_int failure = wait_for_enqueued(a);

	if (failure)
		clFinish(queue);
	release_events(a);
	if (err)
		return err;
	return failure ? failure : a->status;
}

#endif
