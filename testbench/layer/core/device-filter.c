#include "config.h"

#include "testbench/layer/core/device-filter.h"

#include "testbench/protocol/device-list.h"

#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch next;

/* @return whether there is a filter. The handles are NULL if this process lacks its device. */
static bool find_chosen(struct listed_device *chosen)
{
	const char *identity = getenv(ONLY_DEVICE_VARIABLE);
	size_t count;

	*chosen = (struct listed_device){0};
	if (!identity)
		return false;

	struct listed_device *list = device_list(&next, &count);

	for (size_t i = 0; i < count; i++) {
		if (strcmp(list[i].identity, identity) == 0)
			*chosen = list[i];
	}
	free(list);
	return true;
}

/* Answers with a list of one handle, or with @p absent if that is NULL. */
static cl_int reply(void *handle, cl_int absent, cl_uint room, void *list, cl_uint *count)
{
	if (list ? !room : !count)
		return CL_INVALID_VALUE;
	if (count)
		*count = handle != NULL;
	if (list && handle)
		memcpy(list, &handle, sizeof(handle));
	return handle ? CL_SUCCESS : absent;
}

static cl_int CL_API_CALL get_platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
	struct listed_device chosen;

	if (!find_chosen(&chosen))
		return next.clGetPlatformIDs(room, platforms, count);
	return reply(chosen.platform, CL_PLATFORM_NOT_FOUND_KHR, room, platforms, count);
}

/* For a NULL platform the loader would take its own default. */
static cl_int CL_API_CALL get_platform_info(cl_platform_id platform, cl_platform_info param,
					    size_t size, void *value, size_t *size_ret)
{
	struct listed_device chosen;

	if (!platform && find_chosen(&chosen))
		platform = chosen.platform;
	return next.clGetPlatformInfo(platform, param, size, value, size_ret);
}

/* @return 0 if the chosen device is of that platform, which may be NULL, and of that type */
static cl_int match(const struct listed_device *chosen, cl_platform_id platform,
		    cl_device_type type)
{
	cl_device_type own = 0;
	cl_uint count;
	cl_int status =
		next.clGetDeviceIDs(platform ? platform : chosen->platform, type, 0, NULL, &count);

	if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND)
		return status;
	if (!chosen->id || (platform && platform != chosen->platform))
		return CL_DEVICE_NOT_FOUND;
	next.clGetDeviceInfo(chosen->id, CL_DEVICE_TYPE, sizeof(own), &own, NULL);
	return type & (own | CL_DEVICE_TYPE_DEFAULT) ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int CL_API_CALL get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
					 cl_device_id *devices, cl_uint *count)
{
	struct listed_device chosen;

	if (!find_chosen(&chosen))
		return next.clGetDeviceIDs(platform, type, room, devices, count);

	cl_int status = match(&chosen, platform, type);

	return reply(status == CL_SUCCESS ? chosen.id : NULL, status, room, devices, count);
}

static cl_platform_id find_platform(const cl_context_properties *properties)
{
	cl_platform_id platform = NULL;

	for (; properties && properties[0]; properties += 2) {
		if (properties[0] == CL_CONTEXT_PLATFORM)
			memcpy(&platform, &properties[1], sizeof(platform));
	}
	return platform;
}

static cl_context CL_API_CALL
create_context_from_type(const cl_context_properties *properties, cl_device_type type,
			 void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
			 void *data, cl_int *status_ret)
{
	struct listed_device chosen;

	if (!find_chosen(&chosen))
		return next.clCreateContextFromType(properties, type, notify, data, status_ret);

	cl_int status = match(&chosen, find_platform(properties), type);

	if (status == CL_SUCCESS)
		return next.clCreateContext(properties, 1, &chosen.id, notify, data, status_ret);
	if (status_ret)
		*status_ret = status;
	return NULL;
}

void device_filter_install(cl_icd_dispatch *runtime)
{
	next = *runtime;
	runtime->clGetPlatformIDs = get_platform_ids;
	runtime->clGetPlatformInfo = get_platform_info;
	runtime->clGetDeviceIDs = get_device_ids;
	runtime->clCreateContextFromType = create_context_from_type;
}
