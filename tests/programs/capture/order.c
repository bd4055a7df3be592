/* Scenarios about when things happen: queues, events, threads and the end of the process. */
#include "config.h"

#include "tests/programs/capture/app.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 4
#define LAUNCHES_EACH 100

static cl_kernel kept_kernel;
static cl_mem kept_buffer;

/* Launch k adds k to what the one before left. */
static void ten(void)
{
	cl_mem buffers[] = {new_ramp(0, N, 0), new_ramp(0, N, 50)};

	for (int k = 1; k <= 10; k++)
		OK(launch_on(queue, new_add(buffers[(k + 1) % 2], buffers[k % 2], k), NULL, NULL));
	printf("sum %d\n", read_first(buffers[0]));
}

/* Two branches on an out-of-order queue, joined through a marker; then the host steps in. */
static void graph(void)
{
	const int seven = 7, written[N] = {40};
	cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_mem in = new_ramp(0, N, 0), left = new_blank(N), right = new_blank(N),
	       spare = new_blank(N);
	cl_event branches[2], joined, filled, copied;

	OK(launch_on(loose, new_add(in, left, 1), NULL, &branches[0]));
	OK(launch_on(loose, new_add(in, right, 2), NULL, &branches[1]));
	OK(clEnqueueMarkerWithWaitList(loose, 2, branches, &joined));
	OK(clEnqueueFillBuffer(loose, spare, &seven, sizeof(seven), 0, BYTES, 1, &joined, &filled));
	OK(clEnqueueCopyBuffer(loose, left, spare, sizeof(int), 0, sizeof(int), 1, &filled,
			       &copied));
	OK(launch_on(loose, new_add(spare, right, 3), copied, NULL));
	OK(clFinish(loose));
	OK(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, BYTES, written, 0, NULL, NULL));
	launch(new_add(in, left, 4));
}

/* All threads add to one buffer, so a snapshot that another's launch got into would be wrong. */
static void *launch_many(void *shared)
{
	cl_command_queue own = new_queue(0);
	cl_kernel kernel = new_add(shared, shared, 0);

	for (int i = 1; i <= LAUNCHES_EACH; i++) {
		set_int(kernel, 2, i);
		OK(launch_on(own, kernel, NULL, NULL));
	}
	OK(clFinish(own));
	return NULL;
}

static void threads(void)
{
	cl_mem shared = new_ramp(0, N, 0);
	pthread_t ids[THREADS];

	for (int i = 0; i < THREADS; i++)
		EXPECT(pthread_create(&ids[i], NULL, launch_many, shared) == 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(ids[i], NULL);
}

static void gated(void)
{
	const int late[N] = {900};
	cl_mem in = new_blank(N), out = new_blank(N);
	cl_event gate = clCreateUserEvent(context, NULL);
	cl_kernel kernel = new_add(in, out, 1);

	OK(launch_on(queue, kernel, gate, NULL));
	set_int(kernel, 2, 1000);
	OK(clEnqueueWriteBuffer(new_queue(0), in, CL_TRUE, 0, BYTES, late, 0, NULL, NULL));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	EXPECT(read_first(out) == 901);
}

static void never_run(void)
{
	OK(launch_on(new_queue(0), new_add(new_blank(N), new_blank(N), 1),
		     clCreateUserEvent(context, NULL), NULL));
}

static void launch_and_release(void)
{
	launch(kept_kernel);
	OK(clReleaseKernel(kept_kernel));
	OK(clReleaseMemObject(kept_buffer));
	OK(clReleaseProgram(program));
	OK(clReleaseCommandQueue(queue));
	OK(clReleaseContext(context));
}

static void at_exit(void)
{
	kept_buffer = new_ramp(0, N, 0);
	kept_kernel = new_add(kept_buffer, kept_buffer, 1);
	launch(kept_kernel);
	atexit(launch_and_release);
}

static void forks(void)
{
	int status;

	fflush(stdout);
	if (fork() == 0)
		_exit(0);
	EXPECT(wait(&status) > 0 && status == 0);
}

static void aborts(void)
{
	abort();
}

static void killed(void)
{
	raise(SIGKILL);
}

/* The kernel writes through a null pointer, which takes the process with it. */
static void crash(void)
{
	launch(new_add(new_ramp(0, N, 0), NULL, 1));
}

static void unruly(void)
{
	for (int mode = 0; mode < 4; mode++) {
		cl_kernel kernel = new_kernel("unruly");

		set_buffer(kernel, 0, new_ramp(0, N, 100));
		set_buffer(kernel, 1, new_ramp(0, 1, 0));
		OK(clSetKernelArg(kernel, 2, BYTES, NULL));
		set_int(kernel, 3, mode);
		launch(kernel);
	}
}

/* Version 0.9.5 of the extension changed most recording functions, but not these. */
static void command_buffer(void)
{
	cl_platform_id platform;
	cl_event done;

	OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));

#define LOOK_UP(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))
	cl_command_buffer_khr list = LOOK_UP(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
	cl_mem data = new_ramp(0, N, 0);
	cl_kernel kernel = new_add(data, data, 0);

	for (int k = 1; k <= 10; k += 9) {
		set_int(kernel, 2, k);
		OK(LOOK_UP(clCommandNDRangeKernelKHR)(list, NULL, NULL, kernel, 1, NULL,
						      &(size_t){N}, NULL, 0, NULL, NULL, NULL));
	}
	set_int(kernel, 2, 1000);
	OK(LOOK_UP(clFinalizeCommandBufferKHR)(list));
	for (int i = 0; i < 2; i++) {
		OK(LOOK_UP(clEnqueueCommandBufferKHR)(0, NULL, list, 0, NULL, &done));
		OK(clWaitForEvents(1, &done));
		OK(clFinish(queue));
	}
	EXPECT(read_first(data) == 22);
	OK(LOOK_UP(clReleaseCommandBufferKHR)(list));
}

const struct scenario order_scenarios[] = {
	{"ten", ten},
	{"graph", graph},
	{"threads", threads},
	{"gated", gated},
	{"never-run", never_run},
	{"at-exit", at_exit},
	{"fork", forks},
	{"abort", aborts},
	{"killed", killed},
	{"crash", crash},
	{"unruly", unruly},
	{"command-buffer", command_buffer},
	{0},
};
