#include "config.h"

#include "testbench/layer/record/capture/selection.h"

#include "testbench/layer/record/capture/blob-store.h"
#include "testbench/layer/record/capture/build-record.h"
#include "util/rng.h"

#include <fnmatch.h>
#include <string.h>

struct capture_control *capture_control;

uint64_t selection_number(void)
{
	const struct capture_settings *settings = &capture_control->settings;
	uint64_t number = ++capture_control->seen;

	return number >= settings->first && number <= settings->last ? number : 0;
}

bool selection_is_open(void)
{
	return capture_control->seen < capture_control->settings.last && !capture_control->full;
}

bool selection_in_chain(void)
{
	const struct capture_settings *settings = &capture_control->settings;

	return settings->chain && capture_control->seen >= settings->first && selection_is_open();
}

bool selection_has_kernel(const char *name)
{
	const char *glob = capture_control->settings.globs;

	if (!*glob)
		return true;
	while (*glob && fnmatch(glob, name, 0) != 0)
		glob += strlen(glob) + 1;
	return *glob != '\0';
}

static bool shape_is_new(uint64_t shape)
{
	shape += !shape; /* 0 marks a free slot */
	for (uint64_t i = shape;; i++) {
		_Atomic uint64_t *slot = &capture_control->shapes[i % CAPTURE_SHAPE_SLOTS];
		uint64_t found = *slot;

		if (!found && capture_control->kept >= CAPTURE_MAX_KEPT)
			return true;
		if (!found && atomic_compare_exchange_strong(slot, &found, shape))
			return true;
		if (found == shape)
			return false;
		if (i - shape == CAPTURE_SHAPE_SLOTS)
			return true;
	}
}

static uint64_t mix_extents(uint64_t shape, const size_t extents[3])
{
	return rng_derive(rng_derive(rng_derive(shape, extents[0]), extents[1]), extents[2]);
}

/* A value's bytes are no part of the shape. */
static uint64_t mix_arg(uint64_t shape, const struct arg *arg)
{
	const struct object *object = arg ? arg->object : NULL;

	if (!object || (object->kind != OBJECT_MEM && object->kind != OBJECT_SVM))
		return rng_derive(shape, arg ? arg->size : 0);

	const struct mem *mem = (const struct mem *)object;

	shape = rng_derive(shape, mem->size);
	if (!mem_is_image(mem))
		return shape;
	shape = rng_derive(rng_derive(shape, mem->type), mem->format.image_channel_order);
	return mix_extents(rng_derive(shape, mem->format.image_channel_data_type), mem->extent);
}

bool selection_has_launch_shape(const struct command *command)
{
	const struct launch *launch = &command->launch;
	const struct kernel *kernel = launch->kernel;

	if (!capture_control->settings.unique || command->flaw)
		return true;

	uint64_t shape = build_record_identify(kernel, command->queue->device) ^
			 store_hash(kernel->name, strlen(kernel->name)).low;

	shape = mix_extents(mix_extents(shape, launch->global), launch->local);
	for (cl_uint i = 0; i < kernel->n_args; i++)
		shape = mix_arg(shape, launch->args[i]);
	return shape_is_new(shape);
}

bool selection_has_call_shape(uint64_t count)
{
	return !capture_control->settings.unique || shape_is_new(rng_derive(0, count));
}

enum admission selection_admit(uint64_t bytes, const char **reason)
{
	if (bytes > capture_control->settings.max_bytes)
		*reason = "its buffers are larger than --max-bytes";
	else if (capture_control->full)
		*reason = capture_control->error ? STORE_FAILED : STORE_FULL;
	else if (++capture_control->kept > CAPTURE_MAX_KEPT)
		*reason = "the capture holds as many launches as it can; select fewer";
	else
		return ADMIT_KEEP;
	return ++capture_control->over_limit <= CAPTURE_MAX_NAMED_SKIPS ? ADMIT_NAME : ADMIT_COUNT;
}
