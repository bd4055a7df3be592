/* The devices that a rig's settings ask for: one or two, then the first one's sub-devices. */
#ifndef WORKER_OPEN_DEVICES_H
#define WORKER_OPEN_DEVICES_H

#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

struct rig_device {
	struct clrig_device *device;
	char *label;	  /* short, for a table's column */
	bool is_oclgrind; /* which is not thread-safe */
	bool is_sim;	  /* clrig's own simulator runs its launches */
};

struct devices {
	struct rig_device *items;
	size_t count, roots;
};

/* Makes the process's first OpenCL call. Even after a failure, finish with devices_close(). */
int devices_open(struct devices *devices, const struct rig_settings *settings,
		 const struct rig_options *rig_options, const char *scratch, char **error);
void devices_close(struct devices *devices);

/* The "devices" array of the JSON report. */
json_t *devices_describe(const struct devices *devices);

/* Turns the description of a device into that of the simulator which it serves. */
void device_name_as_sim(json_t *device);

/* Puts such an array in the report, unless it is NULL or empty. */
void devices_report(json_t *list, struct report *report);

/*
 * How many devices the process can see. @p identity gets that of its first; release it with free().
 */
size_t devices_count_visible(const struct devices *devices, char **identity);

/* From now on the process sees only its first device, if it is under the layer. */
void devices_hide_others(const struct devices *devices);

#endif
