/* The journal's record of a device on which the process launched a kernel. */
#ifndef PROTOCOL_DEVICE_FORMAT_H
#define PROTOCOL_DEVICE_FORMAT_H

#include "testbench/protocol/device-list.h"
#include "testbench/protocol/journal-format.h"

struct used_device {
	char name[DEVICE_NAME_SIZE], platform[DEVICE_NAME_SIZE];
	cl_device_type type;
	cl_uint compute_units;
};

#endif
