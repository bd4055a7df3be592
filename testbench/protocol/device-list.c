#include "config.h"

#include "testbench/protocol/device-list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLATFORMS 64
#define MAX_DEVICES 256 /* of a platform */

static void identify(const cl_icd_dispatch *cl, struct listed_device *list, size_t index)
{
	struct listed_device *device = &list[index];
	char platform[DEVICE_NAME_SIZE] = "", name[DEVICE_NAME_SIZE] = "";
	size_t twins = 0, room = sizeof(device->identity);

	cl->clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof(platform), platform, NULL);
	cl->clGetDeviceInfo(device->id, CL_DEVICE_NAME, sizeof(name), name, NULL);

	size_t length = (size_t)snprintf(device->identity, room, "%s: %s #", platform, name);

	for (size_t i = 0; i < index; i++)
		twins += strncmp(list[i].identity, device->identity, length) == 0;
	snprintf(device->identity + length, room - length, "%zu", twins);
}

struct listed_device *device_list(const cl_icd_dispatch *cl, size_t *count)
{
	cl_platform_id platforms[MAX_PLATFORMS];
	struct listed_device *list = NULL, *longer;
	cl_uint n_platforms = 0;

	*count = 0;
	if (cl->clGetPlatformIDs(MAX_PLATFORMS, platforms, &n_platforms) != CL_SUCCESS)
		return NULL;
	for (cl_uint i = 0; i < n_platforms && i < MAX_PLATFORMS; i++) {
		cl_device_id ids[MAX_DEVICES];
		cl_uint n_ids = 0;

		if (cl->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids,
				       &n_ids) != CL_SUCCESS ||
		    !n_ids || !(longer = realloc(list, (*count + n_ids) * sizeof(*list))))
			continue;
		list = longer;
		for (cl_uint k = 0; k < n_ids && k < MAX_DEVICES; k++) {
			list[*count] =
				(struct listed_device){.platform = platforms[i], .id = ids[k]};
			identify(cl, list, (*count)++);
		}
	}
	return list;
}
