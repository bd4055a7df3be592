#include "config.h"

#include "driver/clrig.h"
#include "testbench/commands/common/options.h"
#include "testbench/commands/verbs.h"
#include "testbench/supervisor/simulator.h"
#include "testbench/worker/oclgrind.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct number {
	const char *key;
	cl_device_info what;
	size_t size;
} numbers[] = {
	{"compute_units", CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint)},
	{"max_sub_devices", CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof(cl_uint)},
	{"max_work_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t)},
	{"global_memory", CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong)},
	{"local_memory", CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong)},
	{"max_allocation", CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong)},
};

/* What a device will not tell is null. */
static json_t *ask_number(cl_device_id id, const struct number *number)
{
	union {
		cl_uint narrow;
		cl_ulong wide;
	} value;

	if (clGetDeviceInfo(id, number->what, number->size, &value, NULL) != 0)
		return json_null();
	return json_integer(
		(json_int_t)(number->size == sizeof(cl_uint) ? value.narrow : value.wide));
}

static json_t *ask_text(cl_device_id id, cl_device_info what)
{
	size_t size;

	if (clGetDeviceInfo(id, what, 0, NULL, &size) != 0)
		return json_null();

	char *text = xcalloc(size + 1, 1);
	json_t *value =
		clGetDeviceInfo(id, what, size, text, NULL) == 0 ? json_text(text) : json_null();

	free(text);
	return value;
}

static json_t *ask_extensions(cl_device_id id)
{
	json_t *all = ask_text(id, CL_DEVICE_EXTENSIONS), *list = must(json_array());
	char *text = xstrdup(json_string_value(all)), *rest = text;

	for (char *name; (name = strsep(&rest, " "));) {
		if (*name)
			json_array_append_new(list, json_string(name));
	}
	free(text);
	json_decref(all);
	return list;
}

static const char *ask_type(cl_device_id id)
{
	cl_device_type type = 0;

	if (clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof(type), &type, NULL) != 0)
		return "unknown";
	if (type & CL_DEVICE_TYPE_CPU)
		return "cpu";
	if (type & CL_DEVICE_TYPE_GPU)
		return "gpu";
	return type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator" : "custom";
}

static const char *name_of(int status)
{
	return clrig_status_get_name(status) ?: "an unknown error";
}

static json_t *describe(size_t index, cl_device_id chosen)
{
	char *selector = text_format("%zu", index);
	struct clrig_device *device;
	int rc = clrig_device_open(selector, &device);

	free(selector);
	if (rc != 0)
		return json_pack("{s:I, s:s}", "index", (json_int_t)index, "error", name_of(rc));

	cl_device_id id = clrig_device_get_id(device);
	json_t *facts =
		must(json_pack("{s:I, s:b, s:s, s:o, s:o, s:o, s:o}", "index", (json_int_t)index,
			       "default", id == chosen, "type", ask_type(id), "name",
			       json_text(clrig_device_get_name(device)), "platform",
			       json_text(clrig_device_get_platform_name(device)), "version",
			       ask_text(id, CL_DEVICE_VERSION), "driver_version",
			       ask_text(id, CL_DRIVER_VERSION)));

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_object_set_new(facts, numbers[i].key, ask_number(id, &numbers[i]));
	json_object_set_new(facts, "extensions", ask_extensions(id));
	clrig_device_free(device);
	return facts;
}

static const char *text_of(const json_t *facts, const char *key)
{
	return json_string_value(json_object_get(facts, key)) ?: "unknown";
}

static json_int_t number_of(const json_t *facts, const char *key)
{
	return json_integer_value(json_object_get(facts, key));
}

static void print_device(size_t index, const json_t *facts)
{
	if (json_object_get(facts, "error")) {
		printf("%zu: cannot be opened: %s\n", index, text_of(facts, "error"));
		return;
	}
	printf("%zu: %s%s\n", index, text_of(facts, "name"),
	       json_is_true(json_object_get(facts, "default")) ? " (default)" : "");
	printf("   %s on %s, %s\n", text_of(facts, "type"), text_of(facts, "platform"),
	       text_of(facts, "version"));
	printf("   %lld compute units, %lld MiB of memory, buffers up to %lld MiB, work-groups up to %lld\n",
	       number_of(facts, "compute_units"), number_of(facts, "global_memory") >> 20,
	       number_of(facts, "max_allocation") >> 20, number_of(facts, "max_work_group_size"));
}

static json_t *describe_simulator(bool is_chosen)
{
	const char *obstacle = simulator_find_obstacle();

	return must(json_pack("{s:s, s:b, s:b, s:s*}", "name", SIM_DEVICE_NAME, "default",
			      is_chosen, "available", !obstacle, "error", obstacle));
}

static void print_simulator(const json_t *facts)
{
	printf("%s: clrig's simulator%s\n", SIM_DEVICE_NAME,
	       json_is_true(json_object_get(facts, "default")) ? " (default)" : "");
	if (json_object_get(facts, "error"))
		printf("   not available: %s\n", text_of(facts, "error"));
	else
		printf("   checks every access of a kernel, and leaves the rest of OpenCL to the CPU device\n");
}

static int write_json(json_t *devices, json_t *simulator, const char *path)
{
	json_t *root = must(json_pack("{s:i, s:O, s:O}", "clrig", 1, "devices", devices,
				      "simulator", simulator));
	char *text = must(json_dumps(root, JSON_INDENT(2)));
	int rc = 0;

	text_append(&text, "\n");
	if (strcmp(path, "-") == 0)
		fputs(text, stdout);
	else if ((rc = file_write(path, text, strlen(text))) < 0)
		fprintf(stderr, "clrig: cannot write %s: %s\n", path, strerror(errno));
	free(text);
	json_decref(root);
	return rc;
}

static void explain_absence(int rc, size_t count, const char *selector)
{
	if (count && rc == CL_DEVICE_NOT_FOUND)
		fprintf(stderr, "clrig: no OpenCL device matches '%s'\n", selector);
	else if (rc != CL_DEVICE_NOT_FOUND)
		fprintf(stderr, "clrig: cannot open an OpenCL device: %s\n", name_of(rc));
	else
		fputs("clrig: there is no OpenCL device; install a runtime, such as pocl-opencl-icd\n"
		      "  Runtimes are listed in /etc/OpenCL/vendors, or in $OCL_ICD_VENDORS if that is set.\n",
		      stderr);
}

static int list_devices(const char *selector, const char *json)
{
	bool is_sim = device_is_sim(selector);
	json_t *devices = must(json_array()), *simulator = describe_simulator(is_sim);
	struct clrig_device *chosen = NULL;
	size_t count = 0;
	int rc = clrig_device_count(&count);

	if (rc == 0)
		rc = clrig_device_open(device_get_real(selector), &chosen);
	for (size_t i = 0; i < count; i++) {
		json_array_append_new(
			devices,
			describe(i, chosen && !is_sim ? clrig_device_get_id(chosen) : NULL));
		if (!json || strcmp(json, "-") != 0)
			print_device(i, json_array_get(devices, i));
	}
	if (count && !text_equal(json, "-"))
		print_simulator(simulator);
	if (rc != 0)
		explain_absence(rc, count, selector);
	if (json && write_json(devices, simulator, json) < 0)
		rc = -1;
	clrig_device_free(chosen);
	json_decref(simulator);
	json_decref(devices);
	return rc == 0 ? EXIT_PASSED : EXIT_MACHINE;
}

int verb_devices(int argc, char **argv)
{
	const char *json = NULL;
	const struct option_spec options[] = {
		{"json", OPTION_TEXT, &json, "FILE",
		 .help = "write the list as JSON; - is standard output"},
		{0},
	};
	struct command_line line = {
		.usage = "devices [OPTION]...",
		.summary = "List the OpenCL devices, and mark the one that other verbs would use.",
		.options = options,
		.groups = SHARED_DEVICE,
	};

	options_parse(&line, argc, argv);
	if (line.n_operands)
		usage_error("devices takes no argument, not '%s'", line.operands[0]);
	options_check_report_file("--json", json);

	const char *selector = options_get_rig_settings(&line.shared).device;
	char *scratch = file_make_scratch();

	if (scratch)
		oclgrind_list(selector, scratch);

	int status = list_devices(selector, json);

	if (scratch)
		file_remove_tree(scratch);
	free(scratch);
	return status;
}
