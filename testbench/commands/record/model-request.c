/* What a model is told about a vector. */
#include "config.h"

#include "testbench/commands/record/user-model.h"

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

static json_t *arg_json(const struct vector *vector, const struct clrig_arg *arg,
			const struct type *type)
{
	if (arg->kind == CLRIG_ARG_BUFFER)
		return json_text(vector->buffers[arg->buffer].name);
	if (arg->kind != CLRIG_ARG_VALUE)
		return json_null();
	if (type)
		return value_json(type, arg->value);
	return list_json(type_of(SCALAR_UCHAR, 1), arg->value, arg->size);
}

static json_t *step_json(const struct vector *vector, size_t index)
{
	const struct clrig_step *step = clrig_job_get_step(vector->job, index);
	const struct clrig_launch *launch = &step->launch;
	const struct type **types = vector->steps[index].arg_types;
	json_t *json = json_pack("{s:o*, s:I}", "id", json_text(vector->steps[index].id), "repeat",
				 (json_int_t)(step->repeat ? step->repeat : 1));

	if (step->kind != CLRIG_STEP_LAUNCH)
		return json;

	json_t *args = json_array();

	for (size_t i = 0; i < launch->n_args; i++)
		json_array_append_new(args,
				      arg_json(vector, &launch->args[i], types ? types[i] : NULL));
	json_object_update_new(
		json, json_pack("{s:o, s:o, s:o, s:o, s:o}", "kernel", json_text(launch->kernel),
				"global", extents_json(launch->global, launch->dimensions), "local",
				extents_json(launch->local, launch->dimensions), "offset",
				extents_json(launch->offset, launch->dimensions), "args", args));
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

static json_t *buffers_json(const struct vector *vector)
{
	json_t *buffers = json_object();

	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct array *array = &vector->buffers[i].array;
		json_t *shape = array->rank ? extents_json(array->shape, array->rank)
					    : extents_json(&array->count, 1);

		json_object_set_new(
			buffers, vector->buffers[i].name,
			json_pack("{s:s, s:o}", "type", array->type->name, "shape", shape));
	}
	return buffers;
}

static json_t *outputs_json(const struct vector *vector)
{
	json_t *outputs = json_array();

	for (size_t i = 0; i < vector->n_expectations; i++) {
		const struct expectation *expectation = &vector->expectations[i];
		char *name = model_file_name("out", vector, expectation->buffer, expectation->step);

		json_array_append_new(outputs, json_text(name));
		free(name);
	}
	return outputs;
}

json_t *model_request(const struct vector *vector)
{
	json_t *call = vector->call ? json_pack("{s:i, s:i}", "w1", vector->call->w1, "w2",
						vector->call->w2)
				    : NULL;

	return must(json_pack("{s:i, s:o, s:O*, s:o*, s:o*, s:o, s:o, s:o}", "clrig", VECTOR_FORMAT,
			      "name", json_text(vector->name), "matrix", vector->matrix, "call",
			      call, "options", json_text(vector->program.options), "buffers",
			      buffers_json(vector), "steps", steps_json(vector), "outputs",
			      outputs_json(vector)));
}
