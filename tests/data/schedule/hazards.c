/*
 * Two threads, each with a queue, that share a kernel or a scratch buffer by mistake. It checks no
 * result, so only clrig can tell. usage: hazards kernel | scratch | halves
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct lane {
	cl_command_queue queue;
	cl_kernel kernel;
	cl_mem buffer;
	cl_int index;
};

static void *work(void *data)
{
	struct lane *lane = data;

	if (clSetKernelArg(lane->kernel, 0, sizeof(cl_mem), &lane->buffer) ||
	    clSetKernelArg(lane->kernel, 1, sizeof(cl_int), &lane->index) ||
	    clEnqueueTask(lane->queue, lane->kernel, 0, NULL, NULL) || clFinish(lane->queue))
		exit(2);
	return NULL;
}

int main(int argc, char **argv)
{
	const char *source = "kernel void mark(global int *x, int i) { x[i] = get_work_dim(); }";
	cl_platform_id platform;
	cl_device_id device;
	struct lane lanes[2];
	pthread_t threads[2];

	if (argc != 2 || clGetPlatformIDs(1, &platform, NULL) ||
	    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
		return 2;

	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

	if (clBuildProgram(program, 0, NULL, "", NULL, NULL))
		return 2;
	for (int i = 0; i < 2; i++)
		lanes[i] = (struct lane){clCreateCommandQueue(context, device, 0, NULL),
					 clCreateKernel(program, "mark", NULL),
					 clCreateBuffer(context, 0, 64, NULL, NULL), i};

	struct lane second = lanes[1];

	if (strcmp(argv[1], "kernel") == 0)
		second.kernel = lanes[0].kernel;
	else
		second.buffer = lanes[0].buffer;
	if (strcmp(argv[1], "scratch") == 0)
		second.index = 0;
	if (pthread_create(&threads[0], NULL, work, &lanes[0]) ||
	    pthread_create(&threads[1], NULL, work, &second))
		exit(2);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < 2; i++) {
		clReleaseMemObject(lanes[i].buffer);
		clReleaseKernel(lanes[i].kernel);
		clReleaseCommandQueue(lanes[i].queue);
	}
	clReleaseProgram(program);
	clReleaseContext(context);
	return 0;
}
