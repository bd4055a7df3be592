/*
 * Naming a device so that another process finds it. This is linked into both the layer and clrig.
 */
#ifndef PROTOCOL_DEVICE_LIST_H
#define PROTOCOL_DEVICE_LIST_H

#include <CL/cl_icd.h>
#include <stddef.h>

/* While this holds a device's identity, the layer shows the application no other device. */
#define ONLY_DEVICE_VARIABLE "CLRIG_ONLY_DEVICE"

#define DEVICE_NAME_SIZE 256

struct listed_device {
	cl_platform_id platform;
	cl_device_id id;
	/* The platform's name, its own, and its number among devices with the same two. */
	char identity[2 * DEVICE_NAME_SIZE + 32];
};

/* Every device that @p cl's four queries tell of. Release the list with free(). */
struct listed_device *device_list(const cl_icd_dispatch *cl, size_t *count);

#endif
