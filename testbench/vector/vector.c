#include "config.h"

#include "testbench/vector/vector.h"

#include "util/large.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct vector *vector_new(void)
{
	return xcalloc(1, sizeof(struct vector));
}

static void free_sources(struct vector_source *sources, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		free(sources[i].path);
		free(sources[i].text);
		free(sources[i].options);
		free(sources[i].name);
	}
	free(sources);
}

static void clear_program(struct vector_program *program)
{
	free_sources(program->sources, program->n_sources);
	free_sources(program->headers, program->n_headers);
	for (size_t i = 0; i < program->n_include_dirs; i++)
		free(program->include_dirs[i]);
	free((void *)program->include_dirs);
	free(program->blob);
	free(program->options);
}

static void free_stimulus(struct vector *vector)
{
	for (size_t i = 0; i < vector->n_steps; i++) {
		free(vector->steps[i].id);
		free((void *)vector->steps[i].arg_types);
	}
	free(vector->steps);
	for (size_t i = 0; i < vector->n_buffers; i++) {
		free(vector->buffers[i].name);
		free(vector->buffers[i].random);
		large_free(vector->buffers[i].array.data);
	}
	free(vector->buffers);
	free(vector->call);
	clrig_job_free(vector->job);
	clear_program(&vector->program);
}

void expectation_clear(struct expectation *expectation)
{
	large_free(expectation->values.data);
	free(expectation->file);
	free(expectation->hash);
	free(expectation->selected);
}

static void free_checks(struct vector *vector)
{
	for (size_t i = 0; i < vector->n_expectations; i++)
		expectation_clear(&vector->expectations[i]);
	free(vector->expectations);
	for (size_t i = 0; i < vector->n_xfails; i++) {
		free(vector->xfails[i].device);
		free(vector->xfails[i].kind);
		free(vector->xfails[i].reason);
	}
	free(vector->xfails);
	free(vector->faults);
}

void vector_free(struct vector *vector)
{
	if (!vector)
		return;
	free_stimulus(vector);
	free_checks(vector);
	for (size_t i = 0; i < vector->n_types; i++)
		type_free(vector->types[i]);
	free((void *)vector->types);
	json_decref(vector->matrix);
	json_decref(vector->requires);
	json_decref(vector->origin);
	for (size_t i = 0; i < vector->n_named_files; i++)
		free(vector->named_files[i]);
	free(vector->named_files);
	for (size_t i = 0; i < vector->n_variables; i++) {
		free(vector->variables[i].name);
		free(vector->variables[i].label);
	}
	free(vector->variables);
	free(vector->combination);
	free(vector->model);
	free(vector->skip);
	free(vector->file);
	free(vector->name);
	free(vector);
}

size_t region_index(const struct region *region, size_t n)
{
	size_t index = 0, stride = 1;

	for (size_t i = region->rank; i-- > 0;) {
		index += (region->start[i] + n % region->extents[i]) * stride;
		n /= region->extents[i];
		stride *= region->shape[i];
	}
	return index;
}

void region_spread(const struct region *region, const struct array *packed, void *whole)
{
	size_t size = packed->type->size;

	for (size_t i = 0; i < region->count; i++)
		memcpy((char *)whole + region_index(region, i) * size,
		       (char *)packed->data + i * size, size);
}

size_t vector_bytes(const struct vector *vector)
{
	size_t bytes = 0;

	for (size_t i = 0; i < vector->n_buffers; i++)
		if (!vector->job || clrig_job_get_buffer(vector->job, i)->kind != CLRIG_BUFFER_VIEW)
			bytes += array_bytes(&vector->buffers[i].array);
	return bytes;
}

int64_t variable_fit(const struct variable *variable, int64_t wanted)
{
	if (wanted <= variable->min || wanted >= variable->max)
		return wanted <= variable->min ? variable->min : variable->max;

	int64_t over =
		(int64_t)(((uint64_t)wanted - (uint64_t)variable->min) % (uint64_t)variable->step);

	return wanted - over + (over > variable->step / 2 ? variable->step : 0);
}

char *vector_describe_variables(const struct vector *vector)
{
	char *text = NULL;

	for (size_t i = 0; i < vector->n_variables && vector->variables[i].label; i++)
		text_append(&text, "%s%s=%s", i ? ", " : "", vector->variables[i].name,
			    vector->variables[i].label);
	return text;
}

json_t *vector_list_variables(const struct vector *vector)
{
	json_t *values = must(json_object());

	for (size_t i = 0; i < vector->n_variables; i++) {
		const char *label = vector->variables[i].label;
		json_t *number = json_loads(label, JSON_DECODE_ANY, NULL);

		json_object_set_new(values, vector->variables[i].name,
				    json_is_number(number) ? json_incref(number)
							   : json_string(label));
		json_decref(number);
	}
	return values;
}

static const char *step_action(const struct clrig_step *step)
{
	if (step->kind == CLRIG_STEP_LAUNCH)
		return step->launch.kernel;
	return step->kind == CLRIG_STEP_COPY ? "copy" : "fill";
}

char *vector_step_label(const struct vector *vector, size_t step)
{
	const struct vector_step *entry = &vector->steps[step];
	const char *action = step_action(clrig_job_get_step(vector->job, step));

	if (entry->id)
		return text_format("step %s (%s)", entry->id, action);
	return text_format("step %zu (%s)", entry->position ? entry->position : step + 1, action);
}

static void *copy_without_padding(const struct array *array)
{
	const struct type *type = array->type;
	const char *from = array->data;
	char *copy = xcalloc(array->count, type->size);

	for (size_t start = 0; start < array_bytes(array); start += type->size) {
		for (size_t i = 0; i < type->n_leaves; i++) {
			size_t at = start + type->leaves[i].offset;

			memcpy(copy + at, from + at, scalar_size(type->leaves[i].scalar));
		}
	}
	return copy;
}

char *array_hash(const struct array *array)
{
	void *copy = type_has_padding(array->type) ? copy_without_padding(array) : NULL;
	XXH128_hash_t hash = XXH3_128bits(copy ? copy : array->data, array_bytes(array));

	free(copy);
	return text_format("xxh128:%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}
