#include "config.h"

#include "testbench/scoreboard/check-status.h"

#include "testbench/scoreboard/vector-finding.h"

#include <stdlib.h>

static const struct explanation {
	int status;
	enum blame blame; /* in a job, where the vector stands for the host */
	const char *hint;
} explanations[] = {
	{CLRIG_DEVICE_BUSY, BLAME_FIRMWARE,
	 "the status word was still -1 after the last try: the firmware must store 0 or an error code in it"},
	{CL_BUILD_PROGRAM_FAILURE, BLAME_FIRMWARE, NULL},
	{CL_COMPILE_PROGRAM_FAILURE, BLAME_FIRMWARE, NULL},
	{CL_LINK_PROGRAM_FAILURE, BLAME_FIRMWARE, NULL},
	{CL_INVALID_BUILD_OPTIONS, BLAME_HOST,
	 "the compiler does not know one of the build options"},
	{CL_INVALID_BINARY, BLAME_HOST,
	 "a program binary only suits the device and the runtime version that built it"},
	{CL_INVALID_KERNEL_NAME, BLAME_HOST, "the program has no kernel of that name"},
	{CL_INVALID_KERNEL_ARGS, BLAME_HOST,
	 "the kernel has more parameters than it was given arguments"},
	{CL_INVALID_ARG_INDEX, BLAME_HOST,
	 "the kernel was given more arguments than it has parameters"},
	{CL_INVALID_ARG_SIZE, BLAME_HOST,
	 "the argument's size is not the parameter's: check its type, and that a buffer is passed with sizeof(cl_mem)"},
	{CL_INVALID_ARG_VALUE, BLAME_HOST,
	 "the argument is of the wrong kind: a local parameter takes a size and no value, any other needs a value"},
	{CL_INVALID_MEM_OBJECT, BLAME_HOST,
	 "a buffer was needed, and this is something else or has been released"},
	{CL_INVALID_BUFFER_SIZE, BLAME_HOST,
	 "a buffer cannot be empty, nor larger than CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
	{CL_INVALID_WORK_GROUP_SIZE, BLAME_HOST,
	 "the local size must divide the global size, fit the kernel's limit, and equal any reqd_work_group_size"},
	{CL_INVALID_WORK_ITEM_SIZE, BLAME_HOST,
	 "one extent of the local size is above CL_DEVICE_MAX_WORK_ITEM_SIZES"},
	{CL_INVALID_GLOBAL_WORK_SIZE, BLAME_HOST,
	 "the global size is too large for the device, or is 0 before OpenCL 2.1"},
	{CL_MISALIGNED_SUB_BUFFER_OFFSET, BLAME_HOST,
	 "a sub-buffer must start at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN"},
	{CL_MEM_COPY_OVERLAP, BLAME_HOST,
	 "the source and the destination of a copy must not overlap"},
	{CL_IMAGE_FORMAT_NOT_SUPPORTED, BLAME_DEVICE, "the device lacks this image format"},
	{CL_MEM_OBJECT_ALLOCATION_FAILURE, BLAME_DEVICE,
	 "the device's memory is full: try fewer --threads"},
	{CL_OUT_OF_HOST_MEMORY, BLAME_DEVICE, "the runtime ran out of memory: try fewer --threads"},
	{CL_OUT_OF_RESOURCES, BLAME_UNKNOWN,
	 "the kernel needs too much local memory or too many registers; GPUs also say this after an access out of bounds"},
	{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, BLAME_UNKNOWN,
	 "an earlier command was terminated on the device"},
};

static const struct explanation *find_explanation(int status)
{
	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++) {
		if (explanations[i].status == status)
			return &explanations[i];
	}
	return NULL;
}

static enum blame blame_in_job(int status)
{
	const struct explanation *explanation = find_explanation(status);

	if (explanation)
		return explanation->blame;
	return status >= 0 ? BLAME_FIRMWARE : BLAME_UNKNOWN;
}

/* From a driver, -1 is the status word as it was set, or a plain "it failed": no OpenCL code. */
static char *status_format(const struct vector *vector, int status)
{
	const char *name =
		status && !(vector->call && status == -1) ? clrig_status_get_name(status) : NULL;

	return name ? text_format("%s (%d)", name, status) : text_format("%d", status);
}

static int line_to_look_at(const struct vector *vector, const struct outcome *outcome)
{
	if (outcome->failure && outcome->failed_step < vector->n_steps)
		return vector->steps[outcome->failed_step].line;
	if (outcome->log && outcome->status)
		return vector->program.line;
	return vector->status_line;
}

bool status_is_expected(const struct vector *vector, const struct outcome *outcome)
{
	return vector->any_failure ? outcome->status != 0 : outcome->status == vector->status;
}

static bool is_missing_code(int status)
{
	return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
	       status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
	       status == CL_INVALID_KERNEL_NAME;
}

void status_report(const struct vector *vector, const struct outcome *outcome,
		   struct findings *findings)
{
	const struct explanation *explanation = find_explanation(outcome->status);
	bool ran = !is_missing_code(outcome->status) &&
		   !(outcome->failure && blame_in_job(outcome->status) == BLAME_HOST);
	char *actual = status_format(vector, outcome->status);
	char *expected =
		vector->any_failure ? xstrdup("a failure") : status_format(vector, vector->status);
	struct finding *finding = vector_finding_add(
		findings, vector, line_to_look_at(vector, outcome), ran ? "status" : SUBJECT_SET_UP,
		RULE_WRONG_STATUS, "status is %s, expected %s", actual, expected);

	if (outcome->failure)
		text_append(&finding->message, ": %s", outcome->failure);
	if (outcome->log && *outcome->log)
		finding->detail = xstrdup(outcome->log);
	if (explanation)
		finding->hint = xstrdup(explanation->hint);
	if (!vector->call)
		finding->blame = blame_in_job(outcome->status);
	free(expected);
	free(actual);
}

void status_review(const struct vector *vector, const struct outcome *outcome,
		   struct findings *findings)
{
	if (!vector->any_failure || !vector->n_steps || vector->lenient || vector->faults ||
	    !is_missing_code(outcome->status))
		return;

	struct finding *finding = vector_finding_add(
		findings, vector, vector->status_line, "status", RULE_WEAK_EXPECTATION,
		"any_failure is met by %s, before the kernel could run",
		clrig_status_get_name(outcome->status));

	finding->detail = outcome->log && *outcome->log ? xstrdup(outcome->log) : NULL;
	finding->hint = xstrdup("if that is the failure you mean, expect it by its name");
}
