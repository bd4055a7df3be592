#include "config.h"

#include "testbench/supervisor/program-device.h"

#include "testbench/supervisor/oclgrind-pipe.h"
#include "testbench/supervisor/program/used-devices.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/oclgrind-log.h"
#include "testbench/worker/oclgrind.h"
#include "testbench/worker/open-devices.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct program_device {
	struct rig_description *chosen; /* NULL without a choice */
	json_t *used;
	struct sim_counts simulated;
	struct oclgrind_pipe *pipe; /* or NULL */
};

struct program_device *program_device_open(const struct rig_settings *settings, const char *scratch,
					   struct report *report)
{
	struct program_device device = {0};

	if (settings->device && !(device.chosen = supervisor_describe_device(settings, report)))
		return NULL;
	if (device.chosen && device.chosen->is_oclgrind) {
		oclgrind_prepare(settings->device, NULL, scratch);
		device.pipe = oclgrind_pipe_open(scratch);
		if (!device.pipe) {
			result_set_trouble(report_add(report, "device", NULL), TROUBLE_MACHINE,
					   "cannot listen to Oclgrind: %s", strerror(errno));
			message_free(&rig_description_type, device.chosen);
			return NULL;
		}
	}
	device.used = must(json_array());
	return xmemdup(&device, sizeof(device));
}

void program_device_close(struct program_device *device, struct report *report)
{
	if (!device)
		return;
	devices_report(device->chosen ? device->chosen->devices : device->used, report);
	simulator_report(&device->simulated, report);
	oclgrind_pipe_close(device->pipe);
	message_free(&rig_description_type, device->chosen);
	json_decref(device->used);
	free(device);
}

const char *program_device_get_identity(const struct program_device *device)
{
	return device->chosen ? device->chosen->identity : NULL;
}

bool program_device_is_oclgrind(const struct program_device *device)
{
	return device->pipe != NULL;
}

struct sim_counts program_device_count_simulated(const struct program_device *device)
{
	return device->simulated;
}

void program_device_collect(struct program_device *device, const char *program,
			    const char *journals, char *output, struct findings *findings,
			    struct report *report)
{
	const struct kernel_origin origin = {.host_code = program};

	used_devices_read(journals, device->used);
	simulator_collect(journals, NULL, &device->simulated, report);
	if (!device->pipe)
		return;

	char *log = oclgrind_pipe_take(device->pipe);

	oclgrind_parse(log, &origin, NULL, findings);
	/* That it cannot make a kernel goes to standard error in any case. */
	if (output)
		oclgrind_parse(output, &origin, NULL, findings);
	free(log);
}
