#include "config.h"

#include "testbench/worker/item-reply.h"

#include "testbench/vector/device-info.h"
#include "testbench/vector/requires.h"
#include "testbench/worker/oclgrind-skip.h"
#include "testbench/worker/symptom.h"

#include <stdlib.h>

MESSAGE_TYPE(item_reply, MESSAGE_POINTER(item_reply, findings), MESSAGE_POINTER(item_reply, facts),
	     MESSAGE_POINTER(item_reply, xfail_kind), MESSAGE_POINTER(item_reply, xfail_reason),
	     MESSAGE_POINTER(item_reply, skip), MESSAGE_POINTER(item_reply, bad_input),
	     MESSAGE_POINTER(item_reply, machine_trouble), MESSAGE_POINTER(item_reply, detail));

const struct vector_xfail *item_find_xfail(const struct rig *rig, const struct vector *vector)
{
	for (size_t device = 0; device < rig_count_devices(rig); device++) {
		for (size_t i = 0; i < vector->n_xfails; i++) {
			const struct vector_xfail *xfail = &vector->xfails[i];

			if (!xfail->device ||
			    (rig_is_sim(rig, device) && device_is_sim(xfail->device)) ||
			    device_matches(rig_get_device(rig, device), xfail->device))
				return xfail;
		}
	}
	return NULL;
}

const struct vector *item_load(const struct rig *rig, struct loaded_files *files, size_t item,
			       const struct vector_place *place)
{
	symptom_watch_files();

	char *error = NULL, *skip = NULL;
	const struct vector *vector =
		loaded_files_get(files, place->file, place->entry, place->name, &error);

	for (size_t i = 0; vector && !skip && i < rig_count_devices(rig); i++)
		skip = requires_unmet(vector, rig_get_device(rig, i), rig_is_sim(rig, i));
	if (!vector || skip) {
		SERVICE_REPLY(item_reply, .item = item, .bad_input = error, .skip = skip);
		free(error);
		free(skip);
		return NULL;
	}

	const struct vector_xfail *xfail = item_find_xfail(rig, vector);

	if (xfail)
		SERVICE_REPLY(item_reply, .item = item, .xfail_kind = xfail->kind,
			      .xfail_reason = xfail->reason ?: "no reason given");
	return vector;
}

void item_send_findings(size_t item, const struct findings *findings)
{
	const char *skip = oclgrind_get_skip(findings);

	if (skip)
		SERVICE_REPLY(item_reply, .item = item, .skip = skip);
	else if (findings->count)
		SERVICE_REPLY(item_reply, .item = item, .findings = *findings);
}
