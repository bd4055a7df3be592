#include "config.h"

#include "testbench/commands/capture/origin.h"

#include "testbench/commands/capture/captured-device.h"
#include "testbench/commands/capture/captured-program.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

/* Needs that next to any device meets go without saying. */
#define USUAL_GROUP_SIZE 32
#define USUAL_LOCAL_BYTES 1024

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, json_text(text));
}

static void set_number(json_t *object, const char *key, uint64_t number)
{
	json_object_set_new(object, key, json_integer((json_int_t)number));
}

static void add_order(json_t *origin, const struct captured *steps)
{
	const struct step_record *first = &steps->steps[0]->record;

	if (steps->count == 1) {
		set_number(origin, first->kind == STEP_CALL ? "call" : "launch", first->number);
		set_number(origin, "thread", first->thread);
		return;
	}

	json_t *launches = json_array(), *threads = json_array();

	for (size_t i = 0; i < steps->count; i++) {
		const struct step_record *record = &steps->steps[i]->record;

		json_array_append_new(launches, record->number
							? json_integer((json_int_t)record->number)
							: json_null());
		json_array_append_new(threads, json_integer(record->thread));
	}
	json_object_set_new(origin, "launches", launches);
	json_object_set_new(origin, "threads", threads);
}

static void add_notes(json_t *origin, const struct findings *findings)
{
	json_t *notes = findings->count ? json_array() : NULL;

	for (size_t i = 0; i < findings->count; i++)
		json_array_append_new(notes, json_text(findings->items[i].message));
	if (notes)
		json_object_set_new(origin, "notes", notes);
}

static bool uses_scalar(const struct vector *vector, enum scalar scalar)
{
	bool found = false;

	for (size_t i = 0; i < vector->n_buffers; i++)
		found |= clrig_job_get_buffer(vector->job, i)->kind != CLRIG_BUFFER_IMAGE &&
			 type_has_scalar(vector->buffers[i].array.type, scalar, scalar);
	for (size_t i = 0; i < vector->n_steps; i++) {
		for (size_t k = 0; k < clrig_job_get_step(vector->job, i)->launch.n_args; k++)
			found |= type_has_scalar(vector->steps[i].arg_types[k], scalar, scalar);
	}
	return found;
}

static void require_extensions(json_t *needs, const struct vector *vector, const char *offered)
{
	json_t *extensions = json_array();

	if (uses_scalar(vector, SCALAR_DOUBLE) && strstr(offered, "cl_khr_fp64"))
		json_array_append_new(extensions, json_string("cl_khr_fp64"));
	/* Any device can load and store halves. */
	if (uses_scalar(vector, SCALAR_HALF) && strstr(offered, "cl_khr_fp16") &&
	    program_mentions(&vector->program, "cl_khr_fp16"))
		json_array_append_new(extensions, json_string("cl_khr_fp16"));
	if (json_array_size(extensions))
		json_object_set(needs, "extensions", extensions);
	json_decref(extensions);
}

static void require_at_least(json_t *needs, const char *limit, uint64_t value, uint64_t usual)
{
	if (value > usual && value > json_get_count(needs, limit))
		set_number(needs, limit, value);
}

static void require_limits(json_t *needs, const struct captured_step *step)
{
	uint64_t group = 1, local_memory = 0;

	for (size_t i = 0; i < step->record.dimensions; i++)
		group *= step->record.local[i];
	for (size_t i = 0; i < step->record.n_args; i++)
		local_memory +=
			step->args[i].record.kind == VALUE_LOCAL ? step->args[i].record.size : 0;
	require_at_least(needs, "max_work_group_size", group, USUAL_GROUP_SIZE);
	require_at_least(needs, "local_mem_size", local_memory, USUAL_LOCAL_BYTES);
}

/* Other failures come of a device's limits. */
static bool fails_anywhere(const struct step_record *launch)
{
	for (size_t i = 0; launch->status == CL_INVALID_WORK_GROUP_SIZE && i < launch->dimensions;
	     i++) {
		if (launch->local[i] && launch->global[i] % launch->local[i])
			return true;
	}
	return launch->status == CL_INVALID_KERNEL_ARGS;
}

static json_t *find_needs(const struct candidate *candidate, const struct vector *vector,
			  const struct captured_device *device)
{
	const struct vector_program *program = &vector->program;
	json_t *needs = json_object();

	if ((program->blob && !program->blob_is_spirv) ||
	    (vector->status && !fails_anywhere(&candidate_get_lead(candidate)->record)))
		set_text(needs, "device", device->selector);
	if (program->options &&
	    (strstr(program->options, "-cl-nv-") || strstr(program->options, "-cl-intel-")))
		set_text(needs, "platform", device->texts[DEVICE_PLATFORM]);
	require_extensions(needs, vector, device->texts[DEVICE_EXTENSIONS]);
	for (size_t i = 0; !vector->status && i < candidate->steps.count; i++)
		require_limits(needs, candidate->steps.steps[i]);
	if (json_object_size(needs))
		return needs;
	json_decref(needs);
	return NULL;
}

static void describe_device(struct workspace *workspace, const struct candidate *candidate,
			    struct vector *vector)
{
	struct captured_device device;

	captured_device_read(&device, workspace, candidate_get_lead(candidate));
	set_text(vector->origin, "device", device.texts[DEVICE_NAME]);
	set_text(vector->origin, "platform", device.texts[DEVICE_PLATFORM]);
	set_text(vector->origin, "runtime", device.texts[DEVICE_DRIVER]);
	vector->requires = find_needs(candidate, vector, &device);
	captured_device_clear(&device);
}

void origin_describe(struct workspace *workspace, const struct candidate *candidate,
		     struct vector *vector)
{
	const struct captured_step *lead = candidate_get_lead(candidate);

	vector->origin = json_object();
	set_text(vector->origin, "command", lead->program);
	if (vector->call) {
		char *driver = workspace_read(workspace, lead->record.program, NULL);

		set_text(vector->origin, "driver", driver);
		free(driver);
	} else {
		describe_device(workspace, candidate, vector);
	}
	add_order(vector->origin, &candidate->steps);
	add_notes(vector->origin, &candidate->findings);
}
