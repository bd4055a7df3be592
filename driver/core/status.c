#include "config.h"

#include "driver/clrig.h"

#include <CL/cl_ext.h>
#include <string.h>

#define NAMED(status) status, #status

static const struct named_status {
	int status;
	const char *name;
} statuses[] = {
#define STATUS(status) {status, #status},
#include "util/opencl-statuses.def"
	{NAMED(CLRIG_DEVICE_BUSY)},
	{NAMED(CLRIG_FIRMWARE_OVERRUN)},
	{0, NULL},
};

const char *clrig_status_get_name(int status)
{
	const struct named_status *entry = statuses;

	while (entry->name && entry->status != status)
		entry++;
	return entry->name;
}

int clrig_status_from_name(const char *name, int *status)
{
	for (const struct named_status *entry = statuses; name && entry->name; entry++) {
		if (strcmp(entry->name, name) == 0) {
			*status = entry->status;
			return 0;
		}
	}
	return CL_INVALID_VALUE;
}
