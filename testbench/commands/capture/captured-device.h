/* The device that a step ran on. */
#ifndef CAPTURE_CAPTURED_DEVICE_H
#define CAPTURE_CAPTURED_DEVICE_H

#include "testbench/commands/capture/captured.h"

struct captured_device {
	const char *texts[DEVICE_TEXTS];
	char *selector; /* picks it, as --device or under `requires` */
	char *storage;
};

/* Of a launch. What cannot be read is "". */
void captured_device_read(struct captured_device *device, struct workspace *workspace,
			  const struct captured_step *launch);
void captured_device_clear(struct captured_device *device);

#endif
