/* A driver whose defects each show in several ways. Markers name the lines that findings give. */
#define run_driver plain_run
#include "../replay/driver.c" /* NOLINT(bugprone-suspicious-include) */
#undef run_driver

#if defined(WRONG_SIZE) || defined(ENDLESS_LOOP)
#define BYTES(count) (((count) + 1) * sizeof(int))
#else
#define BYTES(count) ((count) * sizeof(int))
#endif

static cl_mem make_input(CLObject *cl, unsigned int count)
{
	return clCreateBuffer(cl->context, 0, BYTES(count), NULL, NULL); /* buffer */
}

static cl_mem make_output(CLObject *cl, unsigned int count)
{
	return clCreateBuffer(cl->context, 0, BYTES(count), NULL, NULL); /* buffer */
}

static cl_int compute(CLObject *cl, const cl_mem *mems, unsigned int count, int *a, int *b,
		      int *output)
{
	cl_command_queue queue = cl->command_queue;
	size_t global = count, size = BYTES(count);
	cl_int error = 0;

	/* clang-format off */
	error |= clEnqueueWriteBuffer(queue, mems[0], CL_TRUE, 0, size, a, 0, NULL, NULL); /* transfer */
	error |= clEnqueueWriteBuffer(queue, mems[1], CL_TRUE, 0, size, b, 0, NULL, NULL); /* transfer */
	error |= clEnqueueNDRangeKernel(queue, cl->kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
	error |= clEnqueueReadBuffer(queue, mems[2], CL_TRUE, 0, size, output, 0, NULL, NULL); /* transfer */
	/* clang-format on */
	return error;
}

int run_driver(CLObject *cl, unsigned int count, int *a, int *b, int w1, int w2, int *output)
{
	int status = -1;
	cl_mem mems[4] = {make_input(cl, count), make_input(cl, count), make_output(cl, count)};

	mems[3] = clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, 4, &status, NULL); /* buffer */
	pthread_mutex_lock(&cl->device_lock);
	set_arguments(cl->kernel, mems, w1, w2, count);
	status = compute(cl, mems, count, a, b, output);
	pthread_mutex_unlock(&cl->device_lock);
	if (status != CL_SUCCESS)
		return -1;
	for (int i = 0; i < 4; i++)
		clReleaseMemObject(mems[i]);
#ifdef ENDLESS_LOOP
	for (volatile int spins = 1; spins;)
		;
#endif
	return 0;
}
