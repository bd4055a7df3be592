/* A client that is always on, so that a report can name the devices that kernels really ran on. */
#include "config.h"

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/control.h"
#include "testbench/layer/core/journal-write.h"
#include "testbench/protocol/device-format.h"

static struct client used_devices;

static bool start(void)
{
	/* A thread that waited in the runtime for a user event would keep out the one to set it. */
	used_devices.wants_engine = layer_serialises = worker_api.clients.serialises;
	return true;
}

static void write_device(cl_device_id id)
{
	struct used_device used = {0};
	cl_platform_id platform = NULL;

	RUNTIME(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof(used.name), used.name, NULL));
	RUNTIME(clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof(used.type), &used.type, NULL));
	RUNTIME(clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(used.compute_units),
				&used.compute_units, NULL));
	RUNTIME(clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
	RUNTIME(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(used.platform), used.platform,
				  NULL));
	journal_write(JOURNAL_DEVICE, &used, sizeof(used), NULL, 0);
}

static void command(struct command *command)
{
	struct device *device = command->queue ? command->queue->device : NULL;

	if (command->kind != COMMAND_LAUNCH || !device)
		return;
	while (device->parent)
		device = device->parent;
	if (device->object.slot[CLIENT_DEVICES])
		return;
	device->object.slot[CLIENT_DEVICES] = device;
	write_device(device->object.handle);
}

static struct client used_devices = {.id = CLIENT_DEVICES, .start = start, .command = command};
LAYER_CLIENT(used_devices);
