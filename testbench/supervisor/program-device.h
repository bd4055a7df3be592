/* The device of someone's program: the one that --device chose, and those that it really used. */
#ifndef SUPERVISOR_PROGRAM_DEVICE_H
#define SUPERVISOR_PROGRAM_DEVICE_H

#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

struct program_device;

/*
 * Looks the chosen device up, if there is a choice. @p scratch must outlast the result.
 * @return NULL, with the cause in the report, if there is no such device
 */
struct program_device *program_device_open(const struct rig_settings *settings, const char *scratch,
					   struct report *report);

/* Names the devices in the report. */
void program_device_close(struct program_device *device, struct report *report);

/* For struct layer_setup. NULL leaves the program its own choice. */
const char *program_device_get_identity(const struct program_device *device);

bool program_device_is_oclgrind(const struct program_device *device);

/*
 * After each run of @p program, which wrote the folder @p journals: adds what Oclgrind
 * complained of, and lists the kernels that the simulator left out.
 * @p output is all that the program printed, or NULL; it is cut up.
 */
void program_device_collect(struct program_device *device, const char *program,
			    const char *journals, char *output, struct findings *findings,
			    struct report *report);

/* Over all runs that have been collected. */
struct sim_counts program_device_count_simulated(const struct program_device *device);

#endif
