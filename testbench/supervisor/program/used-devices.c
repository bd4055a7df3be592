#include "config.h"

#include "testbench/supervisor/program/used-devices.h"

#include "testbench/finding/finding.h"
#include "testbench/finding/journal-read.h"
#include "testbench/protocol/device-format.h"
#include "util/json.h"

#include <stdlib.h>

static json_t *make_text(const char field[DEVICE_NAME_SIZE])
{
	char *text = text_format("%.*s", DEVICE_NAME_SIZE, field);
	json_t *value = json_text(text);

	free(text);
	return value;
}

static void add(json_t *devices, const struct used_device *used)
{
	/* Oclgrind claims every type. */
	bool is_gpu =
		(used->type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == CL_DEVICE_TYPE_GPU;
	json_t *device = must(json_pack(
		"{s:o, s:o, s:o, s:I, s:b, s:b}", "label",
		json_sprintf("device %zu", json_array_size(devices) + 1), "name",
		make_text(used->name), "platform", make_text(used->platform), "compute_units",
		(json_int_t)used->compute_units, "gpu", is_gpu, "serialised", false));
	bool is_new = true;

	for (size_t i = 0; i < json_array_size(devices); i++)
		is_new &= !text_equal(json_get_text(json_array_get(devices, i), "name"),
				      json_get_text(device, "name"));
	if (is_new)
		json_array_append(devices, device);
	json_decref(device);
}

/* Whoever judges the run reports a journal that cannot be read. */
bool used_devices_read(const char *folder, json_t *devices)
{
	char *error = NULL, **paths = journal_folder_list(folder, &error);
	bool found = false;

	for (char **path = paths; path && *path; path++) {
		struct journal *journal = journal_open(*path, &error);
		struct journal_record record;

		while (journal && journal_next(journal, &record, &error) > 0) {
			if (record.type == JOURNAL_DEVICE &&
			    record.size == sizeof(struct used_device)) {
				add(devices, record.data);
				found = true;
			}
		}
		if (journal)
			journal_close(journal);
	}
	journal_folder_list_free(paths);
	free(error);
	return found;
}
