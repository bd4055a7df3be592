/* A request never waits in OpenCL: each command's callback signals a condition variable. */
#include "attempt.h"

struct tally {
	pthread_mutex_t lock;
	pthread_cond_t ended;
	cl_uint n_ended;
	cl_int failure;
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

static void CL_CALLBACK on_end(cl_event event, cl_int status, void *tally)
{
	struct tally *c = tally;

	(void)event;
	pthread_mutex_lock(&c->lock);
	if (status < 0)
		c->failure = status;
	c->n_ended++;
	pthread_cond_signal(&c->ended);
	pthread_mutex_unlock(&c->lock);
}

static cl_int wait_for_callbacks(cl_command_queue queue, struct attempt *a)
{
	struct tally c = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, CL_SUCCESS};
	cl_uint n_enqueued = count_enqueued(a), n_set = 0;
	cl_int err = CL_SUCCESS;

	while (!err && n_set < n_enqueued) {
		err = clSetEventCallback(a->events[n_set], CL_COMPLETE, on_end, &c);
		n_set += !err;
	}
	if (!err)
		err = clFlush(queue);
	if (err)
		clFinish(queue);

	/* Even after clFinish(), a callback may be yet to come. */
	pthread_mutex_lock(&c.lock);
	while (c.n_ended < n_set)
		pthread_cond_wait(&c.ended, &c.lock);
	pthread_mutex_unlock(&c.lock);
	pthread_cond_destroy(&c.ended);
	pthread_mutex_destroy(&c.lock);
	return err ? err : c.failure;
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

	cl_int failure = wait_for_callbacks(queue, &attempt);

	release_events(&attempt);
	if (err)
		return err;
	return failure ? failure : attempt.status;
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
