/* One queue moves data and another computes. Events and flushes tie the two together. */
#include "attempt.h"

struct driver {
	CLObject ocl;
	cl_command_queue transfers;
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	if (d->transfers)
		clReleaseCommandQueue(d->transfers);
	close_device(ocl);
	free(d);
	return 0;
}

CLObject *init_driver(void)
{
	struct driver *d = calloc(1, sizeof(*d));
	cl_int err;

	if (!d)
		return NULL;
	err = open_device(&d->ocl, 0);
	if (!err)
		d->transfers = clCreateCommandQueue(d->ocl.context, d->ocl.device_id, 0, &err);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static int try_once(struct driver *d, const cl_mem *buffers, const struct request *request)
{
	struct attempt attempt = {.request = request, .buffers = buffers};
	cl_command_queue launches = d->ocl.command_queue;
	cl_int err = enqueue_writes(d->transfers, &attempt);

	if (!err)
		err = clFlush(d->transfers);
	if (!err) {
		pthread_mutex_lock(&d->ocl.device_lock);
		err = enqueue_launch(launches, d->ocl.kernel, &attempt);
		pthread_mutex_unlock(&d->ocl.device_lock);
	}
	if (!err)
		err = clFlush(launches);
	if (!err)
		err = enqueue_reads(d->transfers, &attempt);
	if (err)
		clFinish(launches);
	return conclude(d->transfers, &attempt, err);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	cl_mem buffers[N_BUFFERS] = {0};
	int result;

	if (count == 0)
		return 0;
	result = create_buffers(ocl->context, 0, count, buffers);
	if (result == 0) {
		int tries = 0;

		do
			result = try_once((struct driver *)ocl, buffers, &request);
		while (result == BUSY && ++tries < MAX_ITERS);
	}
	release_buffers(buffers);
	return result;
}
