/* All threads share one out-of-order queue, so only wait lists order a request's commands. */
#include "attempt.h"

int shutdown_driver(CLObject *ocl)
{
	close_device(ocl);
	free(ocl);
	return 0;
}

CLObject *init_driver(void)
{
	CLObject *ocl = calloc(1, sizeof(*ocl));

	if (ocl && open_device(ocl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
		shutdown_driver(ocl);
		return NULL;
	}
	return ocl;
}

static int try_once(CLObject *ocl, const cl_mem *buffers, const struct request *request)
{
	struct attempt attempt = {.request = request, .buffers = buffers};
	cl_command_queue queue = ocl->command_queue;
	cl_int err = enqueue_writes(queue, &attempt);

	if (!err) {
		pthread_mutex_lock(&ocl->device_lock);
		err = enqueue_launch(queue, ocl->kernel, &attempt);
		pthread_mutex_unlock(&ocl->device_lock);
	}
	if (!err)
		err = enqueue_reads(queue, &attempt);
	return conclude(queue, &attempt, err);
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
			result = try_once(ocl, buffers, &request);
		while (result == BUSY && ++tries < MAX_ITERS);
	}
	release_buffers(buffers);
	return result;
}
