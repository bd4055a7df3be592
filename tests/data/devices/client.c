/*
 * A harness and, with -DPROGRAM, a program. It takes the last device that it is shown, writes that
 * device's name to `ran-on`, and runs the kernel k of k.cl on 4 ints.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <harness.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_DEVICES 8
#define COUNT 4
#define THREADS 4
#define REQUESTS 8 /* of each thread */

static cl_context context;
static cl_device_id device;
static cl_program program;

static cl_int open_context(void)
{
	cl_device_id devices[MAX_DEVICES];
	cl_uint count = 0;
	cl_int err;

	if (getenv("FROM_TYPE")) {
		context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, &err);
		return err ? err
			   : clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(device), &device,
					      NULL);
	}
	err = clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count);
	if (err)
		return err;
	device = devices[count - 1];
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
	return err;
}

int clrig_harness_setup(void **state)
{
	char name[256] = "", text[4096] = "";
	const char *source = text;
	FILE *file;
	cl_int err = open_context();

	(void)state;
	if (err || !(file = fopen("k.cl", "r")))
		return 1;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, NULL);
	if ((file = fopen("ran-on", "w"))) {
		fputs(name, file);
		fclose(file);
	}
	program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
	return err ? err : clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
}

enum clrig_answer clrig_harness_request(void *state, uint64_t seed, unsigned int thread,
					uint64_t index, char *why, size_t why_size)
{
	int numbers[COUNT] = {0};
	size_t global = COUNT;
	cl_int err;
	cl_kernel kernel = clCreateKernel(program, "k", &err);

	(void)state, (void)seed, (void)thread, (void)index, (void)why, (void)why_size;
	if (err)
		return CLRIG_ANSWER_CLEAN_ERROR;

	cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
	cl_mem buffer =
		clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(numbers), numbers, NULL);

	clSetKernelArg(kernel, 0, sizeof(buffer), &buffer);
	err = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
	clFinish(queue);
	clReleaseMemObject(buffer);
	clReleaseCommandQueue(queue);
	clReleaseKernel(kernel);
	return err ? CLRIG_ANSWER_CLEAN_ERROR : CLRIG_ANSWER_RIGHT;
}

int clrig_harness_teardown(void *state)
{
	(void)state;
	clReleaseProgram(program);
	return clReleaseContext(context);
}

#ifdef PROGRAM
static void *make_requests(void *failure)
{
	for (int i = 0; i < REQUESTS; i++) {
		if (clrig_harness_request(NULL, 0, 0, 0, NULL, 0) != CLRIG_ANSWER_RIGHT)
			return failure;
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	int status = clrig_harness_setup(NULL);

	if (status != 0)
		return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, make_requests, &status);
	for (int i = 0; i < THREADS; i++) {
		void *failure;

		pthread_join(threads[i], &failure);
		status |= failure != NULL;
	}
	return clrig_harness_teardown(NULL) != 0 || status;
}
#endif
