/*
 * One mutex is held around the whole request: create buffers, blocking writes, launch, clFinish,
 * read the status, read the output, release. The context, queue and kernel are made once. Set-up is
 * not timed, so it is left to libclrig.
 */
#include "config.h"

#include "testbench/commands/bench/textbook.h"

#include "driver/clrig.h"
#include "util/alloc.h"
#include "util/file.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#define MAX_LAUNCHES 100
#define MAX_FIRMWARE_BYTES (64 << 20)
#define GROUP_SIZE 256 /* as in our driver */

enum {
	INPUT1,
	INPUT2,
	OUTPUT,
	STATUS,
	N_BUFFERS
};

struct textbook {
	struct clrig_device *device;
	struct clrig_program *program;
	cl_command_queue queue;
	cl_kernel kernel;
	size_t group_size;
	pthread_mutex_t lock;
};

static int textbook_shutdown(void *object)
{
	struct textbook *driver = object;

	if (driver->kernel)
		clReleaseKernel(driver->kernel);
	if (driver->queue)
		clReleaseCommandQueue(driver->queue);
	clrig_program_free(driver->program);
	clrig_device_free(driver->device);
	pthread_mutex_destroy(&driver->lock);
	free(driver);
	return 0;
}

static int set_up(struct textbook *driver, const char *source)
{
	const struct clrig_kernel_info *info;
	int rc = clrig_device_open(NULL, &driver->device);

	if (rc == 0)
		rc = clrig_program_new(driver->device, &driver->program);
	if (rc == 0)
		rc = clrig_program_add_source(driver->program, source, NULL);
	if (rc == 0)
		rc = clrig_program_build(driver->program, NULL);
	if (rc == 0)
		rc = clrig_program_get_kernel_info(driver->program, "firmware", &info);
	if (rc != 0)
		return rc;
	driver->group_size = MIN(GROUP_SIZE, info->max_group_size);
	driver->queue = clCreateCommandQueue(clrig_device_get_context(driver->device),
					     clrig_device_get_id(driver->device), 0, &rc);
	if (rc == 0)
		driver->kernel =
			clCreateKernel(clrig_program_get_id(driver->program), "firmware", &rc);
	return rc;
}

static void *textbook_init(void)
{
	struct textbook *driver = xcalloc(1, sizeof(*driver));
	char *source = file_read("firmware.cl", MAX_FIRMWARE_BYTES, NULL);

	pthread_mutex_init(&driver->lock, NULL);
	if (!source || set_up(driver, source) != 0) {
		textbook_shutdown(driver);
		driver = NULL;
	}
	free(source);
	return driver;
}

static int create_buffers(const struct textbook *driver, size_t size, cl_mem *buffers)
{
	static const cl_mem_flags flags[] = {CL_MEM_READ_ONLY, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY,
					     CL_MEM_READ_WRITE};
	cl_int rc = 0;

	for (size_t i = 0; rc == 0 && i < N_BUFFERS; i++)
		buffers[i] = clCreateBuffer(clrig_device_get_context(driver->device), flags[i],
					    i == STATUS ? sizeof(cl_int) : size, NULL, &rc);
	return rc;
}

static int set_arguments(cl_kernel kernel, const cl_mem *buffers, cl_int w1, cl_int w2,
			 cl_uint count)
{
	const void *values[] = {&w1, &w2, &count};
	int rc = 0;

	for (cl_uint i = 0; rc == 0 && i < N_BUFFERS; i++)
		rc = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
	for (cl_uint i = 0; rc == 0 && i < ARRAY_SIZE(values); i++)
		rc = clSetKernelArg(kernel, N_BUFFERS + i, sizeof(cl_int), values[i]);
	return rc;
}

static int write_buffer(const struct textbook *driver, cl_mem buffer, size_t size, const void *data)
{
	return clEnqueueWriteBuffer(driver->queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);
}

static int read_buffer(const struct textbook *driver, cl_mem buffer, size_t size, void *data)
{
	return clEnqueueReadBuffer(driver->queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);
}

static int launch_until_answered(const struct textbook *driver, cl_mem word, size_t count)
{
	size_t global = roundup(count, driver->group_size);
	cl_int status = -1;
	int rc = write_buffer(driver, word, sizeof(status), &status);

	for (int i = 0; rc == 0 && status == -1 && i < MAX_LAUNCHES; i++) {
		rc = clEnqueueNDRangeKernel(driver->queue, driver->kernel, 1, NULL, &global,
					    &driver->group_size, 0, NULL, NULL);
		if (rc == 0)
			rc = clFinish(driver->queue);
		if (rc == 0)
			rc = read_buffer(driver, word, sizeof(status), &status);
	}
	return rc != 0 ? rc : status;
}

static int textbook_run(void *object, unsigned int count, int *input1, int *input2, int w1, int w2,
			int *output)
{
	struct textbook *driver = object;
	size_t size = count * sizeof(int);
	cl_mem buffers[N_BUFFERS] = {0};

	pthread_mutex_lock(&driver->lock);
	int rc = create_buffers(driver, size, buffers);
	if (rc == 0)
		rc = write_buffer(driver, buffers[INPUT1], size, input1);
	if (rc == 0)
		rc = write_buffer(driver, buffers[INPUT2], size, input2);
	if (rc == 0)
		rc = set_arguments(driver->kernel, buffers, w1, w2, count);
	if (rc == 0)
		rc = launch_until_answered(driver, buffers[STATUS], count);
	if (rc == 0)
		rc = read_buffer(driver, buffers[OUTPUT], size, output);
	for (size_t i = 0; i < N_BUFFERS && buffers[i]; i++)
		clReleaseMemObject(buffers[i]);
	pthread_mutex_unlock(&driver->lock);
	return rc;
}

const struct plugin textbook_driver = {
	.init = textbook_init, .run = textbook_run, .shutdown = textbook_shutdown};
