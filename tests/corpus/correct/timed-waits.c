/* Nothing waits for long at a time: the lock has a time-out, and commands are polled for a while.
 */
#include "attempt.h"

#include <time.h>

#define PATIENCE_SECONDS 1
#define MAX_POLLS 20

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

static void lock_patiently(CLObject *ocl)
{
	struct timespec deadline;

	do {
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec += PATIENCE_SECONDS;
	} while (pthread_mutex_timedlock(&ocl->device_lock, &deadline) != 0);
}

/* A status proves nothing about memory, so a real wait has to follow. */
static void poll_briefly(cl_event event)
{
	const struct timespec pause = {.tv_nsec = 20000};
	cl_int status;

	for (int i = 0; i < MAX_POLLS; i++) {
		if (clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status),
				   &status, NULL) ||
		    status <= CL_COMPLETE)
			return;
		nanosleep(&pause, NULL);
	}
}

static int try_once(CLObject *ocl, const cl_mem *buffers, const struct request *request)
{
	struct attempt attempt = {.request = request, .buffers = buffers};
	cl_command_queue queue = ocl->command_queue;
	cl_int err = enqueue_writes(queue, &attempt);

	if (!err) {
		lock_patiently(ocl);
		err = enqueue_launch(queue, ocl->kernel, &attempt);
		pthread_mutex_unlock(&ocl->device_lock);
	}
	if (!err)
		err = enqueue_reads(queue, &attempt);
	if (!err)
		poll_briefly(attempt.events[READ_OUTPUT]);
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
