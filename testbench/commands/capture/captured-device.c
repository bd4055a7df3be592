#include "config.h"

#include "testbench/commands/capture/captured-device.h"

#include <stdlib.h>
#include <string.h>

void captured_device_read(struct captured_device *device, struct workspace *workspace,
			  const struct captured_step *launch)
{
	size_t size = 0, at = 0;

	device->storage = workspace_read(workspace, launch->record.device, &size);
	for (size_t i = 0; i < DEVICE_TEXTS; i++) {
		device->texts[i] = device->storage && at < size ? device->storage + at : "";
		at += strlen(device->texts[i]) + 1;
	}

	/* In a selector, a comma would start an alternative. */
	const char *name = device->texts[DEVICE_NAME] + strspn(device->texts[DEVICE_NAME], " ");

	device->selector = text_format("%.*s", (int)strcspn(name, ","), name);
}

void captured_device_clear(struct captured_device *device)
{
	free(device->selector);
	free(device->storage);
}
