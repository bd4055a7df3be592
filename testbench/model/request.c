#include "config.h"

#include "testbench/model/request.h"

#include "testbench/finding/finding.h"
#include "testbench/vector/import/npy.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

char *model_file_name(const char *folder, const struct vector *vector, size_t buffer, size_t step)
{
	char *name = xstrdup(vector->buffers[buffer].name);

	if (step != CLRIG_NONE && vector->steps[step].id)
		text_append(&name, "@%s", vector->steps[step].id);
	else if (step != CLRIG_NONE)
		text_append(&name, "@%zu", vector->steps[step].position);
	for (char *slash; (slash = strchr(name, '/'));)
		*slash = '_';
	text_replace(&name, "%s/%s.npy", folder, name);
	return name;
}

/* What JSON has no number for is a string that Python's float() or int() reads. */
static json_t *number_json(enum scalar scalar, const void *at)
{
	long double value = scalar_get(scalar, at);
	char text[SCALAR_TEXT_SIZE];

	if (scalar_is_float(scalar) && isfinite(value))
		return json_real((double)value);
	if (!scalar_is_float(scalar) && value <= INT64_MAX)
		return json_integer((json_int_t)value);
	return json_string(scalar_format(scalar, at, text));
}

static json_t *value_json(const struct type *type, const char *value);

static json_t *list_json(const struct type *type, const char *values, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, value_json(type, values + i * type->size));
	return list;
}

static json_t *value_json(const struct type *type, const char *value)
{
	if (!type->fields && type->n_leaves == 1)
		return number_json(type->leaves[0].scalar, value);
	if (!type->fields)
		return list_json(type_of(type->leaves[0].scalar, 1), value, type->n_leaves);

	json_t *fields = json_object();

	for (const struct field *field = type->fields; field < type->fields + type->n_fields;
	     field++)
		json_object_set_new(
			fields, field->name,
			field->count ? list_json(field->type, value + field->offset, field->count)
				     : value_json(field->type, value + field->offset));
	return fields;
}

static json_t *extents_json(const size_t *extents, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_integer((json_int_t)extents[i]));
	return list;
}

static json_t *name_json(const struct vector *vector, size_t buffer)
{
	return buffer == CLRIG_NONE ? NULL : json_text(vector->buffers[buffer].name);
}

/* As in a vector: a number of elements, or {bytes: N} where they are not whole. */
static json_t *span_json(const struct vector *vector, size_t buffer, size_t bytes)
{
	size_t size = vector->buffers[buffer].array.type->size;

	return bytes % size ? json_pack("{s:I}", "bytes", (json_int_t)bytes)
			    : json_integer((json_int_t)(bytes / size));
}

static json_t *bytes_json(const void *bytes, size_t size)
{
	return list_json(type_of(SCALAR_UCHAR, 1), bytes, size);
}

static json_t *arg_json(const struct vector *vector, const struct clrig_arg *arg,
			const struct type *type)
{
	if (arg->kind == CLRIG_ARG_BUFFER)
		return name_json(vector, arg->buffer);
	if (arg->kind != CLRIG_ARG_VALUE)
		return json_null();
	return type ? value_json(type, arg->value) : bytes_json(arg->value, arg->size);
}

static json_t *launch_json(const struct vector *vector, const struct clrig_launch *launch,
			   const struct type **types)
{
	json_t *args = json_array(), *offsets = NULL;

	for (size_t i = 0; i < launch->n_args; i++) {
		const struct clrig_arg *arg = &launch->args[i];

		json_array_append_new(args, arg_json(vector, arg, types ? types[i] : NULL));
		if (arg->offset && !offsets)
			offsets = json_array();
	}
	for (const struct clrig_arg *arg = launch->args;
	     offsets && arg < launch->args + launch->n_args; arg++)
		json_array_append_new(offsets, arg->offset
						       ? span_json(vector, arg->buffer, arg->offset)
						       : json_integer(0));
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o*}", "kernel", json_text(launch->kernel),
			 "global", extents_json(launch->global, launch->dimensions), "local",
			 extents_json(launch->local, launch->dimensions), "offset",
			 extents_json(launch->offset, launch->dimensions), "args", args,
			 "arg_offsets", offsets);
}

static json_t *copy_json(const struct vector *vector, const struct clrig_copy *copy)
{
	return json_pack("{s:{s:o, s:o, s:o, s:o, s:o}}", "copy", "from",
			 name_json(vector, copy->from), "to", name_json(vector, copy->to),
			 "from_offset", span_json(vector, copy->from, copy->from_offset),
			 "to_offset", span_json(vector, copy->to, copy->to_offset), "count",
			 span_json(vector, copy->from, copy->size));
}

static json_t *fill_json(const struct vector *vector, const struct clrig_fill *fill)
{
	const struct type *type = vector->buffers[fill->buffer].array.type;
	bool is_element = fill->pattern_size == type->size && fill->offset % type->size == 0;

	return json_pack("{s:{s:o, s:o, s:o, s:o}}", "fill", "buffer",
			 name_json(vector, fill->buffer), is_element ? "value" : "pattern",
			 is_element ? value_json(type, fill->pattern)
				    : bytes_json(fill->pattern, fill->pattern_size),
			 "offset", span_json(vector, fill->buffer, fill->offset), "count",
			 span_json(vector, fill->buffer, fill->size));
}

static json_t *step_json(const struct vector *vector, size_t index)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, index);
	json_t *after = json_array(), *swap = NULL;

	for (size_t i = 0; i < step->n_after; i++)
		json_array_append_new(
			after, json_integer((json_int_t)vector->steps[step->after[i]].position));
	if (step->swaps)
		swap = json_pack("[o, o]", name_json(vector, step->swap[0]),
				 name_json(vector, step->swap[1]));

	json_t *json = json_pack("{s:o*, s:I, s:o, s:o*}", "id", json_text(vector->steps[index].id),
				 "repeat", (json_int_t)(step->repeat ? step->repeat : 1), "after",
				 after, "swap", swap);

	if (step->kind == CLRIG_STEP_LAUNCH)
		json_object_update_new(
			json, launch_json(vector, &step->launch, vector->steps[index].arg_types));
	else if (step->kind == CLRIG_STEP_COPY)
		json_object_update_new(json, copy_json(vector, &step->copy));
	else
		json_object_update_new(json, fill_json(vector, &step->fill));
	return json;
}

/* In the order of the file, which is the one that the model's author knows. */
static json_t *steps_json(const struct vector *vector)
{
	json_t *steps = json_array();

	for (size_t i = 0; i < vector->n_steps; i++)
		json_array_append_new(steps, json_null());
	for (size_t i = 0; i < vector->n_steps; i++)
		json_array_set_new(steps, vector->steps[i].position - 1, step_json(vector, i));
	return steps;
}

static json_t *view_json(const struct vector *vector, size_t index)
{
	const struct clrig_buffer *buffer =
		vector->job ? clrig_job_get_buffer(vector->job, index) : NULL;

	if (!buffer || buffer->kind != CLRIG_BUFFER_VIEW)
		return NULL;
	return json_pack("{s:o, s:o}", "buffer", name_json(vector, buffer->parent), "offset",
			 span_json(vector, buffer->parent, buffer->offset));
}

static json_t *buffers_json(const struct vector *vector)
{
	json_t *buffers = json_object();

	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct array *array = &vector->buffers[i].array;
		json_t *shape = array->rank ? extents_json(array->shape, array->rank)
					    : extents_json(&array->count, 1);

		json_object_set_new(buffers, vector->buffers[i].name,
				    json_pack("{s:s, s:o, s:o*}", "type", array->type->name,
					      "shape", shape, "view", view_json(vector, i)));
	}
	return buffers;
}

static json_t *pointers_json(const struct vector *vector)
{
	json_t *pointers = json_array();
	const struct clrig_pointer *pointer;

	for (size_t i = 0; vector->job && (pointer = clrig_job_get_pointer(vector->job, i)); i++)
		json_array_append_new(pointers,
				      json_pack("{s:o, s:o, s:o, s:o}", "buffer",
						name_json(vector, pointer->buffer), "at",
						span_json(vector, pointer->buffer, pointer->at),
						"to", name_json(vector, pointer->to), "offset",
						span_json(vector, pointer->to, pointer->offset)));
	return pointers;
}

static void add_outputs(json_t *request, const struct vector *vector)
{
	json_t *outputs = json_array(), *regions = json_object();

	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		const struct region *region = &expectation->region;
		char *name = model_file_name("out", vector, expectation->buffer, expectation->step);

		json_array_append_new(outputs, json_text(name));
		if (region->rank)
			json_object_set_new(regions, name,
					    json_pack("{s:o, s:o}", "start",
						      extents_json(region->start, region->rank),
						      "count",
						      extents_json(region->extents, region->rank)));
		free(name);
	}
	json_object_set_new(request, "outputs", outputs);
	json_object_set_new(request, "regions", regions);
}

/* What looks like a number is one, as in a matrix. */
static json_t *variables_json(const struct vector *vector)
{
	json_t *variables = json_object();

	for (size_t i = 0; i < vector->n_variables; i++) {
		const struct variable *variable = &vector->variables[i];

		json_object_set_new(variables, variable->name,
				    json_loads(variable->label, JSON_DECODE_ANY, NULL)
					    ?: json_text(variable->label));
	}
	return variables;
}

static char *describe_vector(const struct vector *vector)
{
	json_t *call = vector->call ? json_pack("{s:i, s:i}", "w1", vector->call->w1, "w2",
						vector->call->w2)
				    : NULL;
	json_t *request = must(json_pack(
		"{s:i, s:o, s:O*, s:o*, s:o*, s:o, s:o, s:o}", "clrig", VECTOR_FORMAT, "name",
		json_text(vector->name), "matrix", vector->matrix, "call", call, "options",
		json_text(vector->program.options), "buffers", buffers_json(vector), "pointers",
		pointers_json(vector), "steps", steps_json(vector)));

	json_object_set_new(request, "vary", variables_json(vector));
	add_outputs(request, vector);

	char *text = must(json_dumps(request, JSON_INDENT(1)));

	json_decref(request);
	return text;
}

int model_request_write(const char *folder, const struct vector *vector, char **error)
{
	char *in = text_format("%s/in", folder), *path = text_format("%s/vector.json", folder);
	char *text = describe_vector(vector);
	int rc = file_write(path, text, strlen(text));

	if (rc < 0)
		text_replace(error, "%s: %s", path, strerror(errno));
	for (size_t i = 0; rc == 0 && i < vector->n_buffers; i++) {
		free(path);
		path = model_file_name(in, vector, i, CLRIG_NONE);
		if (vector->buffers[i].array.data)
			rc = npy_write(path, &vector->buffers[i].array, error);
	}
	free(text);
	free(path);
	free(in);
	return rc;
}
