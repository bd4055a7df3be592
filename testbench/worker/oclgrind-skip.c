#include "config.h"

#include "testbench/worker/oclgrind-skip.h"

#include "testbench/vector/device-info.h"

#include <string.h>
#include <sys/param.h>

#define CANNOT_RUN "Oclgrind cannot run it: "

static const struct finding *find_unsupported(const struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		if (findings->items[i].rule == RULE_UNSUPPORTED)
			return &findings->items[i];
	}
	return NULL;
}

void oclgrind_add_skip(const char *cause, struct findings *findings)
{
	cause += strspn(cause, "\t");
	if (!find_unsupported(findings))
		findings_append(findings, RULE_UNSUPPORTED, CANNOT_RUN "%.*s",
				(int)strcspn(cause, "\n"), cause);
}

static bool has_large_group(const struct vector *vector, const struct clrig_device *device,
			    size_t step)
{
	const size_t *local =
		step == CLRIG_NONE ? NULL : clrig_job_get_step(vector->job, step)->launch.local;

	return local && local[0] * MAX(local[1], 1) * MAX(local[2], 1) >
				device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
}

static const char *name_limit(const struct vector *vector, const struct clrig_device *device,
			      const struct outcome *outcome)
{
	const char *options = vector->program.options;

	switch (outcome->status) {
	case CL_INVALID_BUFFER_SIZE:
		return "a buffer is beyond its memory";
	case CL_OUT_OF_RESOURCES:
		return "it lacks the local or constant memory";
	case CL_INVALID_WORK_ITEM_SIZE:
	case CL_INVALID_WORK_GROUP_SIZE:
		return has_large_group(vector, device, outcome->failed_step)
			       ? "the work-group is beyond its limit"
			       : NULL;
	case CL_BUILD_PROGRAM_FAILURE:
	case CL_COMPILE_PROGRAM_FAILURE:
		return options && strstr(options, "-cl-std=CL3") ? "it lacks OpenCL C 3.0" : NULL;
	default:
		return NULL;
	}
}

void oclgrind_check_limits(const struct vector *vector, const struct clrig_device *device,
			   struct outcome *outcome)
{
	bool is_expected = vector->any_failure || vector->status == outcome->status;
	const char *limit = is_expected ? NULL : name_limit(vector, device, outcome);

	if (limit)
		oclgrind_add_skip(limit, &outcome->diagnostics);
}

char *oclgrind_excuse_crash(struct findings *findings)
{
	if (findings->count != 1 || findings->items->rule != RULE_CRASH)
		return NULL;

	char *reason = text_format(CANNOT_RUN "%s", findings->items->message);

	findings_clear(findings);
	return reason;
}

const char *oclgrind_get_skip(const struct findings *findings)
{
	const struct finding *unsupported = find_unsupported(findings);

	/* What it saw in the kernels that it did run is proven all the same. */
	for (size_t i = 0; unsupported && i < findings->count; i++) {
		enum rule rule = findings->items[i].rule;

		if (rule == RULE_OUT_OF_BOUNDS || rule == RULE_DATA_RACE ||
		    rule == RULE_BARRIER_DIVERGENCE || rule == RULE_KERNEL_ERROR)
			return NULL;
	}
	return unsupported ? unsupported->message : NULL;
}
