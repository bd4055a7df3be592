/* A one-lock driver as a newcomer writes it. Each macro plants one defect. */
#include <driver.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ODD_SIZE 7 /* the only size at which some of the defects show */

static cl_program build_firmware(const CLObject *cl)
{
	static char text[65536];
	const char *source = text;
	FILE *file = fopen("firmware.cl", "r");

	if (!file)
		return NULL;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);

	cl_program program = clCreateProgramWithSource(cl->context, 1, &source, NULL, NULL);

	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	return program;
}

CLObject *init_driver(void)
{
	static CLObject object = {.device_lock = PTHREAD_MUTEX_INITIALIZER};
	CLObject *cl = &object;
	cl_platform_id platform;

#ifdef CRASH_IN_INIT
	abort();
#endif
	puts("driver: starting");
	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &cl->device_id, NULL);
	cl->context = clCreateContext(NULL, 1, &cl->device_id, NULL, NULL, NULL);
	cl->command_queue = clCreateCommandQueue(cl->context, cl->device_id, 0, NULL);
	cl->program = build_firmware(cl);
	cl->kernel = clCreateKernel(cl->program, "firmware", NULL);
	return cl->kernel ? cl : NULL;
}

static void set_arguments(cl_kernel kernel, const cl_mem *buffers, int w1, int w2,
			  unsigned int count)
{
	for (cl_uint i = 0; i < 4; i++)
		clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
	clSetKernelArg(kernel, 4, sizeof(w1), &w1);
	clSetKernelArg(kernel, 5, sizeof(w2), &w2);
	clSetKernelArg(kernel, 6, sizeof(count), &count);
}

static int serve(CLObject *cl, unsigned int count, int *input1, int *input2, int w1, int w2,
		 int *output)
{
	size_t global = count, local = 1, size = count * sizeof(int);
	int status = -1;
	cl_mem buffers[] = {
		clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, size, input1, NULL),
		clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, size, input2, NULL),
		clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, size, output, NULL),
		clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, sizeof(int), &status, NULL),
	};

#ifdef ARGUMENTS_OUTSIDE_LOCK
	set_arguments(cl->kernel, buffers, w1, w2, count);
	pthread_mutex_lock(&cl->device_lock);
#else
	pthread_mutex_lock(&cl->device_lock);
	set_arguments(cl->kernel, buffers, w1, w2, count);
#endif
	for (int try = 0; try < 100 && status == -1; try++) {
		clEnqueueNDRangeKernel(cl->command_queue, cl->kernel, 1, NULL, &global, &local, 0,
				       NULL, NULL);
		clEnqueueReadBuffer(cl->command_queue, buffers[3], CL_TRUE, 0, sizeof(int), &status,
				    0, NULL, NULL);
	}
	clEnqueueReadBuffer(cl->command_queue, buffers[2], CL_TRUE, 0, size, output, 0, NULL, NULL);
	pthread_mutex_unlock(&cl->device_lock);
	for (int i = 0; i < 4; i++)
		clReleaseMemObject(buffers[i]);
	return status;
}

#ifdef CRASH_IN_COMPANY
/* Waits a while for a second caller, and dies if one comes. */
static void expect_no_company(void)
{
	static _Atomic int inside;

	if (++inside > 1)
		abort();
	usleep(200000);
	inside--;
}
#endif

int run_driver(CLObject *cl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
#ifdef CRASH_IN_COMPANY
	expect_no_company();
#endif
	int status = count ? serve(cl, count, input1, input2, w1, w2, output) : 0;

	if (count == ODD_SIZE) {
#if defined(EXIT_AT_ODD_SIZE)
		puts("driver: giving up");
		exit(0);
#elif defined(WRITE_PAST_END)
		output[count] = 0;
#elif defined(CHANGE_INPUT)
		input2[1]++;
#elif defined(KEEP_LOCK)
		pthread_mutex_lock(&cl->device_lock);
#elif defined(SEND_SIGNAL)
		FILE *file = fopen(getenv("PID_FILE"), "w");

		fprintf(file, "%d", getpid());
		fclose(file);
		kill(getppid(), SEND_SIGNAL);
		pause();
#endif
	}
	return status;
}

int shutdown_driver(CLObject *cl)
{
	clReleaseKernel(cl->kernel);
	clReleaseProgram(cl->program);
	clReleaseCommandQueue(cl->command_queue);
	clReleaseContext(cl->context);
#ifdef EXIT_IN_SHUTDOWN
	exit(0);
#endif
	return 0;
}
