#include "config.h"

#include "testbench/worker/open-devices.h"

#include "testbench/protocol/device-list.h"
#include "testbench/vector/device-info.h"
#include "testbench/worker/oclgrind.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

static void add(struct devices *devices, struct clrig_device *device, char *label, bool is_sim)
{
	*PUSH(devices->items, devices->count) =
		(struct rig_device){device, label, oclgrind_runs(device), is_sim};
}

static int fail_with_status(char **error, int status, const char *doing)
{
	const char *name = clrig_status_get_name(status);

	return FAIL(error, "cannot %s: %s (%d)", doing, name ? name : "OpenCL error", status);
}

static int open_root(struct devices *devices, const char *selector, char **error)
{
	struct clrig_device *device;
	size_t count = 0;
	int rc = clrig_device_open(device_get_real(selector), &device);

	if (rc == 0) {
		add(devices, device, text_format("device %zu", ++devices->roots),
		    device_is_sim(selector));
		return 0;
	}
	if (rc != CL_DEVICE_NOT_FOUND)
		return fail_with_status(error, rc, "open the device");
	if (selector && strcasestr(selector, "oclgrind"))
		return FAIL(error,
			    "Oclgrind is not installed, or its bin folder is not on the PATH");
	if (!selector || clrig_device_count(&count) < 0 || count == 0)
		return FAIL(
			error,
			"there is no OpenCL device; install a runtime, such as pocl-opencl-icd");
	return FAIL(error, "no OpenCL device matches '%s'; 'clrig devices' lists them", selector);
}

static unsigned int count_units(const struct clrig_device *device)
{
	return (unsigned int)device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

static int partition(struct devices *devices, const struct rig_options *rig_options, char **error)
{
	struct clrig_device *root = devices->items[0].device, *parts[PARTITION_MAX];
	unsigned int available = count_units(root), units[PARTITION_MAX];
	size_t count =
		rig_options->equally ? available / rig_options->equally : rig_options->n_counts;
	uint64_t wanted = 0;

	count = count < PARTITION_MAX ? count : PARTITION_MAX;
	for (size_t i = 0; i < count; i++)
		wanted += units[i] =
			rig_options->equally ? rig_options->equally : rig_options->counts[i];
	if (!count || wanted > available)
		return FAIL(error, "--partition asks for %ju compute units, but %s has %u",
			    (uintmax_t)(count ? wanted : rig_options->equally),
			    clrig_device_get_name(root), available);

	int rc = clrig_device_partition(root, units, count, parts);

	if (rc < 0)
		return fail_with_status(error, rc, "split this device into sub-devices");
	for (size_t i = 0; i < count; i++)
		add(devices, parts[i], text_format("sub-device %zu", i), devices->items[0].is_sim);
	return 0;
}

int devices_open(struct devices *devices, const struct rig_settings *settings,
		 const struct rig_options *rig_options, const char *scratch, char **error)
{
	/* This is how our driver learns of the choice. */
	if (settings->device)
		setenv("CLRIG_DEVICE", device_get_real(settings->device), 1);

	const char *first = settings->device ?: getenv("CLRIG_DEVICE");

	oclgrind_prepare(first, settings->second_device, scratch);
	if (open_root(devices, first, error) < 0 ||
	    (settings->second_device && open_root(devices, settings->second_device, error) < 0))
		return -1;
	return settings->partition ? partition(devices, rig_options, error) : 0;
}

void devices_close(struct devices *devices)
{
	while (devices->count--) {
		clrig_device_free(devices->items[devices->count].device);
		free(devices->items[devices->count].label);
	}
	free(devices->items);
}

void device_name_as_sim(json_t *device)
{
	char *platform =
		text_format("clrig's simulator, over %s", json_get_text(device, "platform"));

	json_object_set_new(device, "name", json_string(SIM_DEVICE_NAME));
	json_object_set_new(device, "platform", json_text(platform));
	free(platform);
}

json_t *devices_describe(const struct devices *devices)
{
	json_t *list = json_array();

	for (size_t i = 0; i < devices->count; i++) {
		const struct rig_device *item = &devices->items[i];
		cl_device_type type = device_number(item->device, CL_DEVICE_TYPE);

		json_array_append_new(
			list,
			json_pack("{s:s, s:o, s:o, s:i, s:b, s:b}", "label", item->label, "name",
				  json_text(clrig_device_get_name(item->device)), "platform",
				  json_text(clrig_device_get_platform_name(item->device)),
				  "compute_units", count_units(item->device), "gpu",
				  (type & CL_DEVICE_TYPE_GPU) != 0, "serialised",
				  item->is_oclgrind));
		if (item->is_sim)
			device_name_as_sim(json_array_get(list, i));
	}
	return list;
}

void devices_report(json_t *list, struct report *report)
{
	char *text = NULL;
	json_t *device;
	size_t i;

	json_array_foreach(list, i, device) {
		const char *name = json_get_text(device, "name");

		text_append(&text, "%s: %s (%s)\n",
			    json_array_size(list) > 1 ? json_get_text(device, "label") : "device",
			    name, json_get_text(device, "platform"));
		if (json_is_true(json_object_get(device, "serialised")))
			report_note(report, "%s is not thread-safe, so calls to it were serialised",
				    name);
	}
	if (text)
		report_set_section(report, "devices", json_incref(list), text);
	free(text);
}

size_t devices_count_visible(const struct devices *devices, char **identity)
{
	static const cl_icd_dispatch loader = {.clGetPlatformIDs = clGetPlatformIDs,
					       .clGetPlatformInfo = clGetPlatformInfo,
					       .clGetDeviceIDs = clGetDeviceIDs,
					       .clGetDeviceInfo = clGetDeviceInfo};
	size_t count;
	struct listed_device *list = device_list(&loader, &count);

	*identity = NULL;
	for (size_t i = 0; i < count; i++) {
		if (list[i].id == clrig_device_get_id(devices->items[0].device))
			text_replace(identity, "%s", list[i].identity);
	}
	free(list);
	return count;
}

void devices_hide_others(const struct devices *devices)
{
	char *identity, *again = NULL;

	if (devices_count_visible(devices, &identity) > 1 && identity) {
		setenv(ONLY_DEVICE_VARIABLE, identity, 1);
		/* libclrig counts the devices that it can see. */
		if (devices_count_visible(devices, &again) == 1)
			setenv("CLRIG_DEVICE", "0", 1);
	}
	free(again);
	free(identity);
}
