/* What the users of C libraries share. */
#ifndef REAL_PROGRAMS_SETUP_H
#define REAL_PROGRAMS_SETUP_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* The exit statuses. */
enum outcome {
	RIGHT,
	WRONG,
	FAILED
};

/* @return NULL on failure */
static inline cl_context open_context(cl_device_id *device)
{
	cl_platform_id platform;

	if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
	    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, device, NULL) != CL_SUCCESS)
		return NULL;
	return clCreateContext(NULL, 1, device, NULL, NULL, NULL);
}

#endif
