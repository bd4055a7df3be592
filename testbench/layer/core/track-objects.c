#include "config.h"

#include "testbench/layer/core/track-objects.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/unknown-calls.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void describe_device(struct device *device, cl_device_id handle)
{
	size_t work_items[16] = {0};
	cl_uint alignment_bits = CHAR_BIT;
	cl_bool images = CL_FALSE;
	cl_device_exec_capabilities execution = 0;
	cl_device_svm_capabilities svm = 0;
	char name[256] = "";

	ASK(clGetDeviceInfo, handle, CL_DEVICE_NAME, name);
	ASK(clGetDeviceInfo, handle, CL_DEVICE_MAX_WORK_ITEM_SIZES, work_items);
	ASK(clGetDeviceInfo, handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits);
	ASK(clGetDeviceInfo, handle, CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory);
	ASK(clGetDeviceInfo, handle, CL_DEVICE_IMAGE_SUPPORT, images);
	ASK(clGetDeviceInfo, handle, CL_DEVICE_EXECUTION_CAPABILITIES, execution);
	ASK(clGetDeviceInfo, handle, CL_DEVICE_SVM_CAPABILITIES, svm);
	memcpy(device->max_work_items, work_items, sizeof(device->max_work_items));
	device->alignment = alignment_bits >= CHAR_BIT ? alignment_bits / CHAR_BIT : 1;
	device->has_images = images;
	device->has_native_kernels = execution & CL_EXEC_NATIVE_KERNEL;
	device->has_svm = svm;
	device->is_oclgrind = strncmp(name, "Oclgrind", strlen("Oclgrind")) == 0;
}

static struct device *add_device(struct call *call, cl_device_id handle, struct device *parent)
{
	struct device *device = layer_alloc(sizeof(*device));
	struct device *known;

	describe_device(device, handle);
	/* Another thread may have met the same root device meanwhile. */
	known = object_find(OBJECT_DEVICE, handle);
	if (known && known->object.permanent) {
		free(device);
		return known;
	}
	device->parent = object_pin(parent);
	device->object.permanent = !parent;
	object_add(device, OBJECT_DEVICE, handle, NULL, call);
	return device;
}

/* Every sub-device is seen being made, so an unknown device is a root device. */
static struct device *meet_device(struct call *call, cl_device_id handle)
{
	struct device *device = object_find(OBJECT_DEVICE, handle);

	return device ? device : add_device(call, handle, NULL);
}

void track_devices(struct call *call)
{
	cl_device_id *devices = *(cl_device_id **)call_arg(call->id, &call->args, "devices");
	cl_uint count = call_forward_counting(call, devices);

	for (cl_uint i = 0; i < count; i++) {
		if (call->id == CALL_clGetDeviceIDs)
			meet_device(call, devices[i]);
		else
			add_device(call, devices[i],
				   meet_device(call, call->args.clCreateSubDevices.device));
	}
}

void track_context(struct call *call)
{
	cl_device_id devices[256] = {0};

	call_forward(call);
	/* With CL_DEVICE_NOT_FOUND, PoCL gives a dummy that nobody is bound to release. */
	if (!call->result || call->status != CL_SUCCESS)
		return;
	ASK(clGetContextInfo, call->result, CL_CONTEXT_DEVICES, devices);
	for (size_t i = 0; i < COUNT_OF(devices) && devices[i]; i++)
		meet_device(call, devices[i]);
	object_add(layer_alloc(sizeof(struct context)), OBJECT_CONTEXT, call->result, NULL, call);
}

void track_queue(struct call *call)
{
	struct queue *queue;

	call_forward(call);
	if (!call->result)
		return;
	queue = layer_alloc(sizeof(*queue));
	queue->enqueues_ended = unknown.enqueues;
	queue->device = object_pin(meet_device(call, call->args.clCreateCommandQueue.device));
	ASK(clGetCommandQueueInfo, call->result, CL_QUEUE_PROPERTIES, queue->properties);
	object_add(queue, OBJECT_QUEUE, call->result, (struct context *)call->subject, call);
}

void track_queue_property(struct call *call)
{
	const struct clSetCommandQueueProperty_args *args = &call->args.clSetCommandQueueProperty;
	struct queue *queue = (struct queue *)call->subject;

	call_forward(call);
	if (!queue || call->status != CL_SUCCESS)
		return;
	if (args->enable)
		queue->properties |= args->properties;
	else
		queue->properties &= ~args->properties;
}

static bool has_unknown_properties(const cl_sampler_properties *list)
{
	for (; list && *list; list += 2)
		if (*list != CL_SAMPLER_NORMALIZED_COORDS && *list != CL_SAMPLER_ADDRESSING_MODE &&
		    *list != CL_SAMPLER_FILTER_MODE)
			return true;
	return false;
}

void track_sampler(struct call *call)
{
	struct sampler *sampler;

	call_forward(call);
	if (!call->result)
		return;
	sampler = layer_alloc(sizeof(*sampler));
	sampler->object.opaque =
		call->id == CALL_clCreateSamplerWithProperties &&
		has_unknown_properties(call->asked.clCreateSamplerWithProperties.properties);
	ASK(clGetSamplerInfo, call->result, CL_SAMPLER_NORMALIZED_COORDS, sampler->normalized);
	ASK(clGetSamplerInfo, call->result, CL_SAMPLER_ADDRESSING_MODE, sampler->addressing);
	ASK(clGetSamplerInfo, call->result, CL_SAMPLER_FILTER_MODE, sampler->filter);
	object_add(sampler, OBJECT_SAMPLER, call->result, (struct context *)call->subject, call);
}

void track_event(struct call *call)
{
	struct event *event;

	call_forward(call);
	if (!call->result)
		return;
	event = layer_alloc(sizeof(*event));
	event->user = call->id == CALL_clCreateUserEvent;
	event->user_status = CL_SUBMITTED;
	object_add(event, OBJECT_EVENT, call->result, (struct context *)call->subject, call);
}

void track_user_status(struct call *call)
{
	struct event *event = (struct event *)call->subject;

	/* The runtime would take a held command's handle for the user event that it is. */
	if (object_is_usable(event) && event->command && event->command->held) {
		call->status = CL_INVALID_EVENT;
		return;
	}
	call_forward(call);
	if (!event || !event->user || call->status != CL_SUCCESS)
		return;
	event->user_status = call->args.clSetUserEventStatus.status;
	if (process.wants_engine)
		engine_user_event_set(event);
}
