/* The journal's record of a device on which the process launched a kernel. */
#ifndef DEVICES_USED_FORMAT_H
#define DEVICES_USED_FORMAT_H

#include "testbench/layer/devices/list.h"
#include "testbench/layer/journal-format.h"

struct used_device {
	char name[DEVICE_NAME_SIZE], platform[DEVICE_NAME_SIZE];
	cl_device_type type;
	cl_uint compute_units;
};

#endif
