/* Threads share a queue and a kernel. A spin lock covers just the arguments and the launch. */
#include "attempt.h"

struct driver {
	CLObject ocl;
	pthread_spinlock_t kernel_lock;
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	pthread_spin_destroy(&d->kernel_lock);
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
	pthread_spin_init(&d->kernel_lock, PTHREAD_PROCESS_PRIVATE);
	err = open_device(&d->ocl, 0);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static int try_once(struct driver *d, const cl_mem *buffers, const struct request *request)
{
	struct attempt attempt = {.request = request, .buffers = buffers};
	cl_command_queue queue = d->ocl.command_queue;
	cl_int err = enqueue_writes(queue, &attempt);

	if (!err) {
		pthread_spin_lock(&d->kernel_lock);
		err = enqueue_launch(queue, d->ocl.kernel, &attempt);
		pthread_spin_unlock(&d->kernel_lock);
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
			result = try_once((struct driver *)ocl, buffers, &request);
		while (result == BUSY && ++tries < MAX_ITERS);
	}
	release_buffers(buffers);
	return result;
}
