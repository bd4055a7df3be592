/* A queue, a kernel and buffers, kept between requests. One thread may use a lane at a time. */
#ifndef LANE_H
#define LANE_H

#include "common.h"

struct lane {
	cl_context context;
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem buffers[N_BUFFERS];
	size_t capacity;
};

static inline void lane_close(struct lane *lane)
{
	release_buffers(lane->buffers);
	if (lane->kernel)
		clReleaseKernel(lane->kernel);
	if (lane->queue)
		clReleaseCommandQueue(lane->queue);
	*lane = (struct lane){0};
}

static inline cl_int lane_open(struct lane *lane, const CLObject *ocl)
{
	cl_int err;

	lane->context = ocl->context;
	lane->queue = clCreateCommandQueue(ocl->context, ocl->device_id, 0, &err);
	if (!err)
		lane->kernel = clCreateKernel(ocl->program, "firmware", &err);
	if (err)
		lane_close(lane);
	return err;
}

/* A failure leaves the lane as it was. */
static inline cl_int lane_resize(struct lane *lane, size_t capacity)
{
	cl_mem fresh[N_BUFFERS] = {0};
	cl_int err = create_buffers(lane->context, 0, capacity, fresh);

	if (err) {
		release_buffers(fresh);
		return err;
	}
	release_buffers(lane->buffers);
	memcpy(lane->buffers, fresh, sizeof(fresh));
	lane->capacity = capacity;
	return CL_SUCCESS;
}

static inline cl_int lane_reserve(struct lane *lane, size_t count)
{
	return count > lane->capacity ? lane_resize(lane, count) : CL_SUCCESS;
}

static inline cl_int lane_write(struct lane *lane, int buffer, const int *from, size_t count)
{
	cl_mem to = lane->buffers[buffer];
	size_t size = count * sizeof(int);

	return clEnqueueWriteBuffer(lane->queue, to, CL_TRUE, 0, size, from, 0, NULL, NULL);
}

static inline cl_int lane_read(struct lane *lane, int buffer, int *to, size_t count)
{
	cl_mem from = lane->buffers[buffer];
	size_t size = count * sizeof(int);

	return clEnqueueReadBuffer(lane->queue, from, CL_TRUE, 0, size, to, 0, NULL, NULL);
}

static inline cl_int lane_launch(struct lane *lane, size_t count)
{
	size_t global = whole_groups(count);
	cl_event done;
	cl_int err;

	err = clEnqueueNDRangeKernel(lane->queue, lane->kernel, 1, NULL, &global, &group_size, 0,
				     NULL, &done);
	return err ? err : await(lane->queue, done);
}

/* Leaves the output in the lane, which must have room. @return an error, or the status word */
static inline int lane_compute(struct lane *lane, const struct request *r)
{
	int status = BUSY;
	cl_int err = lane_write(lane, INPUT1, r->input1, r->count);

	if (!err)
		err = lane_write(lane, INPUT2, r->input2, r->count);
	if (!err)
		err = lane_write(lane, STATUS, &busy_word, 1);
	if (!err)
		err = set_arguments(lane->kernel, lane->buffers, r);
	for (int tries = 0; !err && status == BUSY && tries < MAX_ITERS; tries++) {
		err = lane_launch(lane, r->count);
		if (!err)
			err = lane_read(lane, STATUS, &status, 1);
	}
	return err ? err : status;
}

static inline int lane_serve(struct lane *lane, const struct request *r)
{
	int result = lane_reserve(lane, r->count);

	if (result == 0)
		result = lane_compute(lane, r);
	return result ? result : lane_read(lane, OUTPUT, r->output, r->count);
}

#endif
