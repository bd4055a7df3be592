#include "config.h"

#include "testbench/vector/import/piglit-test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HUGE_SIZE 0x1p62 /* beyond any device, and within a JSON integer */

static const struct piglit_setting *find(const struct piglit_test *test, const char *key)
{
	const struct piglit_setting *own = piglit_section_find(test->section, key);

	return own ? own : piglit_section_find(test->defaults, key);
}

/* Reads three numbers; NULL makes them zeros. Those past the test's dimensions are ignored. */
static int read_range(struct piglit_script *script, const struct piglit_test *test, const char *key,
		      size_t fallback, size_t range[3])
{
	const struct piglit_setting *setting = find(test, key);
	size_t given[3] = {fallback, fallback, fallback};

	if (setting && piglit_is_null(setting->value) && range != test->launch.global)
		return 0;
	if (piglit_read_sizes(script, setting, given, 3) < 0)
		return -1;
	memcpy(range, given, test->launch.dimensions * sizeof(*range));
	return 0;
}

static int read_launch(struct piglit_script *script, struct piglit_test *test)
{
	const struct piglit_setting *kernel = find(test, "kernel_name");
	const struct piglit_setting *setting = find(test, "dimensions");
	struct clrig_launch *launch = &test->launch;
	size_t dimensions = 1;

	if (!kernel || piglit_is_null(kernel->value))
		return PIGLIT_FAIL(script, test->section->line, "the test has no kernel_name");
	if (piglit_read_sizes(script, setting, &dimensions, 1) < 0)
		return -1;
	if (dimensions < 1 || dimensions > 3)
		return PIGLIT_FAIL(script, setting->line, "dimensions must be 1, 2 or 3");

	launch->kernel = kernel->value;
	launch->dimensions = (unsigned int)dimensions;
	if (read_range(script, test, "global_size", 1, launch->global) < 0 ||
	    read_range(script, test, "local_size", 1, launch->local) < 0)
		return -1;
	return read_range(script, test, "global_offset", 0, launch->offset);
}

/* Takes over @p arg, unless its place is filled. */
static int place_arg(struct piglit_test *test, const struct piglit_arg *arg, char **cause)
{
	while (test->n_slots <= arg->index)
		*PUSH(test->slots, test->n_slots) = (struct piglit_slot){0};

	struct piglit_slot *slot = &test->slots[arg->index];
	struct piglit_arg *place = arg->is_output ? &slot->out : &slot->in;

	if (place->line)
		return FAIL(cause, "argument %zu is already given on line %d", arg->index,
			    place->line);
	*place = *arg;
	test->bytes += arg->array.data ? array_bytes(&arg->array) : 0;
	return 0;
}

static int read_arg(struct piglit_script *script, const struct piglit_setting *setting,
		    size_t max_bytes, struct piglit_test *test)
{
	struct piglit_arg arg = {.is_output = strcmp(setting->key, "arg_out") == 0,
				 .line = setting->line};
	char *cause = NULL;

	if (piglit_arg_parse(setting->value, max_bytes - test->bytes, &arg, &cause) == 0 &&
	    place_arg(test, &arg, &cause) == 0)
		return 0;
	piglit_explain(script, setting->line, "%s: %s", setting->key, cause);
	free(arg.array.data);
	free(cause);
	return -1;
}

static int check_slot(struct piglit_script *script, const struct piglit_test *test, size_t index)
{
	const struct piglit_arg *in = &test->slots[index].in, *out = &test->slots[index].out;

	if (!in->line && !out->line)
		return PIGLIT_FAIL(script, test->section->line, "argument %zu is not given", index);
	if (!in->line || !out->line)
		return 0;
	if (in->kind != CLRIG_ARG_BUFFER || in->image.type || out->image.type)
		return PIGLIT_FAIL(
			script, out->line,
			"argument %zu is both input and output, so it must be a buffer with contents",
			index);
	if (array_bytes(&in->array) != array_bytes(&out->array))
		return PIGLIT_FAIL(script, out->line,
				   "argument %zu has %zu bytes as an input, but %zu as an output",
				   index, array_bytes(&in->array), array_bytes(&out->array));
	return 0;
}

int piglit_test_read(struct piglit_script *script, size_t max_bytes, struct piglit_test *test)
{
	if (read_launch(script, test) < 0)
		return -1;
	for (size_t i = 0; i < test->section->n_settings; i++) {
		const struct piglit_setting *setting = &test->section->settings[i];

		if (text_starts_with(setting->key, "arg_") &&
		    read_arg(script, setting, max_bytes, test) < 0)
			return -1;
	}
	for (size_t i = 0; i < test->n_slots; i++) {
		if (check_slot(script, test, i) < 0)
			return -1;
	}
	return piglit_read_bool(script, find(test, "expect_test_fail"), &test->expect_fail);
}

void piglit_test_clear(struct piglit_test *test)
{
	for (size_t i = 0; i < test->n_slots; i++) {
		free(test->slots[i].in.array.data);
		free(test->slots[i].out.array.data);
	}
	free(test->slots);
}

/* @p layout with a copy of @p data, which may be NULL. */
static struct array copy_array(struct array layout, const void *data)
{
	layout.data = data ? xmemdup(data, array_bytes(&layout)) : NULL;
	return layout;
}

/* The two sides may differ in type. The buffer takes the output's, by which it is compared. */
static int add_buffer(const struct piglit_slot *slot, struct vector *vector)
{
	const struct piglit_arg *arg = slot->out.line ? &slot->out : &slot->in;
	struct clrig_buffer buffer = {.size = array_bytes(&arg->array), .image = arg->image};

	if (arg->image.type) {
		buffer.kind = CLRIG_BUFFER_IMAGE;
		buffer.access = arg->is_output ? CLRIG_ACCESS_WRITE : CLRIG_ACCESS_READ;
	}
	*PUSH(vector->buffers, vector->n_buffers) = (struct vector_buffer){
		.name = text_format("arg%zu", arg->index),
		.array = copy_array(arg->array, slot->in.array.data),
		.line = arg->line,
	};
	return clrig_job_add_buffer(vector->job, &buffer);
}

static void add_expectation(const struct piglit_arg *out, size_t buffer, struct vector *vector)
{
	*PUSH(vector->expectations, vector->n_expectations) = (struct expectation){
		.buffer = buffer,
		.step = CLRIG_NONE,
		.values = copy_array(out->array, out->array.data),
		.tolerance = out->tolerance,
		.advisory = out->any_value,
		.length_buffer = CLRIG_NONE,
		.line = out->line,
	};
}

static int add_arg(const struct piglit_slot *slot, bool checked, struct vector *vector,
		   struct clrig_arg *arg)
{
	const struct piglit_arg *in = &slot->in;

	*arg = (struct clrig_arg){.kind = in->line ? in->kind : slot->out.kind,
				  .sampler = in->sampler};
	if (arg->kind != CLRIG_ARG_BUFFER && arg->kind != CLRIG_ARG_SAMPLER)
		arg->size = array_bytes(&in->array);
	if (arg->kind == CLRIG_ARG_VALUE) {
		arg->value = in->array.data;
		vector->steps[0].arg_types[in->index] = in->array.type;
	}
	if (arg->kind != CLRIG_ARG_BUFFER)
		return 0;

	arg->buffer = vector->n_buffers;
	if (checked && slot->out.line)
		add_expectation(&slot->out, arg->buffer, vector);
	return add_buffer(slot, vector);
}

/* piglit skips a test whose work-group the device cannot have. */
static void require_work_group(const struct clrig_launch *launch, struct vector *vector)
{
	json_t *extents = must(json_array());
	double size = 1;

	for (size_t i = 0; i < 3; i++) {
		double extent = fmax((double)launch->local[i], 1);

		json_array_append_new(extents,
				      must(json_integer((json_int_t)fmin(extent, HUGE_SIZE))));
		size *= extent;
	}
	if (size > 1) {
		json_object_set_new(vector->requires, "max_work_group_size",
				    must(json_integer((json_int_t)fmin(size, HUGE_SIZE))));
		json_object_set(vector->requires, "max_work_item_sizes", extents);
	}
	json_decref(extents);
}

int piglit_test_apply(struct piglit_script *script, const struct piglit_test *test, size_t output,
		      struct vector *vector)
{
	struct clrig_step step = {.kind = CLRIG_STEP_LAUNCH, .launch = test->launch};
	struct clrig_arg *args = xcalloc(test->n_slots, sizeof(*args));
	int rc = 0;

	*PUSH(vector->steps, vector->n_steps) = (struct vector_step){
		.position = 1,
		.arg_types = xcalloc(test->n_slots, sizeof(const struct type *)),
		.line = test->section->line,
	};
	for (size_t i = 0; rc == 0 && i < test->n_slots; i++)
		rc = add_arg(&test->slots[i], output == CLRIG_NONE || output == i, vector,
			     &args[i]);
	step.launch.args = args;
	step.launch.n_args = test->n_slots;
	if (rc == 0)
		rc = clrig_job_add_step(vector->job, &step);
	free(args);
	if (rc < 0)
		return PIGLIT_FAIL(script, test->section->line, "the launch is not valid: %s",
				   clrig_status_get_name(rc));

	/* Tests of work-item functions and local memory rely on the work-group that they name. */
	vector->pins = step.launch.local[0] ? PIN_LOCAL : 0;
	require_work_group(&step.launch, vector);
	if (test->expect_fail && output != CLRIG_NONE)
		*PUSH(vector->xfails, vector->n_xfails) = (struct vector_xfail){
			.kind = xstrdup("wrong-output"),
			.reason = xstrdup("expect_test_fail"),
		};
	return 0;
}
