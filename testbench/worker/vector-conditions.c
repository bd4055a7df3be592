#include "config.h"

#include "testbench/worker/vector-conditions.h"

#include "testbench/vector/device-info.h"
#include "testbench/vector/requires.h"

char *terms_get_skip(const struct rig *rig, const struct vector *vector)
{
	char *reason = NULL;

	for (size_t i = 0; !reason && i < rig_count_devices(rig); i++)
		reason = requires_unmet(vector, rig_get_device(rig, i));
	return reason;
}

static const struct vector_xfail *find_xfail(const struct vector *vector,
					     const struct clrig_device *device)
{
	for (size_t i = 0; i < vector->n_xfails; i++) {
		const struct vector_xfail *xfail = &vector->xfails[i];

		if (!xfail->device || device_matches(device, xfail->device))
			return xfail;
	}
	return NULL;
}

json_t *terms_get_xfail(const struct rig *rig, const struct vector *vector)
{
	const struct vector_xfail *xfail = NULL;

	for (size_t i = 0; !xfail && i < rig_count_devices(rig); i++)
		xfail = find_xfail(vector, rig_get_device(rig, i));
	if (!xfail)
		return NULL;
	return must(json_pack("{s:o*, s:o}", "kind", json_text(xfail->kind), "reason",
			      json_text(xfail->reason ? xfail->reason : "no reason given")));
}
