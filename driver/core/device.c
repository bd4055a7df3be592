#include "config.h"

#include "driver/core/device.h"

#include <stdlib.h>
#include <unistd.h>

#define MAX_IDLE_QUEUES 128
#define MAX_IDLE_BUFFERS 256
#define MAX_IDLE_BYTES ((size_t)128 << 20)

#define NAP_MICROSECONDS 1000
#define MAX_NAPS 1000

/* The size of long16, which is also the longest fill pattern. */
#define MIN_ALIGNMENT 128

static void release_queue(void *queue)
{
	clReleaseCommandQueue(queue);
}

/*
 * PoCL's threads still tidy up after a command once its waiter has woken, and use its device
 * without holding a reference. So a sub-device has to stay until they have let go of its queues.
 */
static void release_queue_when_unused(void *queue)
{
	cl_uint users;

	for (int i = 0; i < MAX_NAPS; i++) {
		if (clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof(users), &users,
					  NULL) != 0 ||
		    users <= 1)
			break;
		usleep(NAP_MICROSECONDS);
	}
	clReleaseCommandQueue(queue);
}

static void release_buffer(void *buffer)
{
	clReleaseMemObject(buffer);
}

int core_device_prepare(struct clrig_device *device)
{
	cl_device_id id = device->entry.id;
	cl_uint bits;

	int rc = clGetDeviceInfo(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(bits), &bits, NULL);
	if (rc < 0)
		return rc;
	device->alignment = bits / 8 > MIN_ALIGNMENT ? bits / 8 : MIN_ALIGNMENT;

	rc = clGetDeviceInfo(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(device->max_allocation),
			     &device->max_allocation, NULL);
	if (rc < 0)
		return rc;

	/* A runtime that is too new to know this query refuses it. */
	rc = clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(device->shares_host_memory),
			     &device->shares_host_memory, NULL);
	if (rc < 0 && rc != CL_INVALID_VALUE)
		return rc;

	device->queues =
		core_pool_new(MAX_IDLE_QUEUES, 0,
			      device->is_sub_device ? release_queue_when_unused : release_queue);
	device->buffers = core_pool_new(MAX_IDLE_BUFFERS, MAX_IDLE_BYTES, release_buffer);
	return device->queues && device->buffers ? 0 : CL_OUT_OF_HOST_MEMORY;
}

int core_context_create(cl_platform_id platform, const cl_device_id *ids, size_t count,
			cl_context *out)
{
	cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
					      0};
	cl_int rc;
	cl_context context = clCreateContext(properties, (cl_uint)count, ids, NULL, NULL, &rc);

	if (rc == 0)
		*out = context;
	return rc;
}

int clrig_device_open(const char *selector, struct clrig_device **out)
{
	struct clrig_device *device = calloc(1, sizeof(*device));

	if (!device)
		return CL_OUT_OF_HOST_MEMORY;

	int rc = core_catalog_select(selector, &device->entry);
	if (rc == 0)
		rc = core_context_create(device->entry.platform, &device->entry.id, 1,
					 &device->context);
	if (rc == 0)
		rc = core_device_prepare(device);
	if (rc < 0) {
		clrig_device_free(device);
		return rc;
	}
	*out = device;
	return 0;
}

void clrig_device_free(struct clrig_device *device)
{
	if (!device)
		return;
	core_pool_free(device->buffers);
	core_pool_free(device->queues);
	if (device->context)
		clReleaseContext(device->context);
	if (device->is_sub_device)
		clReleaseDevice(device->entry.id);
	free(device->entry.name);
	free(device->entry.platform_name);
	free(device);
}

const char *clrig_device_get_name(const struct clrig_device *device)
{
	return device->entry.name;
}

const char *clrig_device_get_platform_name(const struct clrig_device *device)
{
	return device->entry.platform_name;
}

cl_device_id clrig_device_get_id(const struct clrig_device *device)
{
	return device->entry.id;
}

cl_context clrig_device_get_context(const struct clrig_device *device)
{
	return device->context;
}
