#ifndef CORE_DEVICE_H
#define CORE_DEVICE_H

#include "driver/core/catalog.h"
#include "driver/core/pool.h"

/* Nothing here changes once the device is open. */
struct clrig_device {
	struct catalog_entry entry;
	bool is_sub_device;
	cl_bool shares_host_memory;
	cl_context context;
	cl_ulong max_allocation;
	size_t alignment; /* of a sub-buffer's start, in bytes */
	struct pool *queues, *buffers;
};

/* Completes a device that has its entry and context. On failure it is fit only to be freed. */
int core_device_prepare(struct clrig_device *device);

int core_context_create(cl_platform_id platform, const cl_device_id *ids, size_t count,
			cl_context *out);

#endif
