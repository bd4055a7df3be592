#include "config.h"

#include "testbench/commands/show/show-vector.h"

#include "testbench/commands/show/show-array.h"
#include "testbench/protocol/fault-notation.h"
#include "testbench/report/print.h"
#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/value.h"
#include "testbench/vector/keyword.h"

#include <stdlib.h>
#include <string.h>

#define INDENT 2
#define MAX_SOURCE_SIZE 1000 /* of a source in the vector that is printed without --full */

struct view {
	FILE *out;
	const struct vector *vector;
	bool full;
};

PRINTF(3, 4) static void print_line(const struct view *view, int depth, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = text_vformat(format, args);
	va_end(args);
	fprintf(view->out, "%*s", depth * INDENT, "");
	print_text(view->out, text);
	fputc('\n', view->out);
	free(text);
}

static void say_json(const struct view *view, const char *key, const json_t *value)
{
	if (!value)
		return;

	char *text = must(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));

	print_line(view, 1, "%s: %s", key, text);
	free(text);
}

static const char *buffer_name(const struct view *view, size_t buffer)
{
	return view->vector->buffers[buffer].name;
}

static void append_extents(char **text, const size_t *extents, size_t count)
{
	for (size_t i = 0; i < count; i++)
		text_append(text, "%s%zu", i ? " x " : "", extents[i]);
}

/* "a: float[2 x 3]" */
static char *array_heading(const char *name, const struct array *array)
{
	char *text = text_format("%s: %s[", name, array->type->name);

	append_extents(&text, array->rank ? array->shape : &array->count,
		       array->rank ? array->rank : 1);
	text_append(&text, "]");
	return text;
}

static void show_variable(const struct view *view, const struct variable *variable)
{
	char *text = variable->is_list
			     ? text_format("one of %jd values", (intmax_t)variable->max + 1)
			     : text_format("%jd to %jd", (intmax_t)variable->min,
					   (intmax_t)variable->max);

	if (variable->step > 1)
		text_append(&text, " in steps of %jd", (intmax_t)variable->step);
	print_line(view, 1, "vary: %s is %s, and here %s", variable->name, text, variable->label);
	free(text);
}

static void show_conditions(const struct view *view)
{
	const struct vector *vector = view->vector;

	if (vector->skip)
		print_line(view, 1, "skip: %s", vector->skip);
	if (vector->model)
		print_line(view, 1, "model: %s", vector->model);
	say_json(view, "origin", vector->origin);
	say_json(view, "matrix", vector->matrix);
	for (size_t i = 0; i < vector->n_variables; i++)
		show_variable(view, &vector->variables[i]);
	say_json(view, "requires", vector->requires);
	for (const struct keyword *pin = keywords_pin; pin->word; pin++) {
		if (vector->pins & pin->value)
			print_line(view, 1, "pin: %s", pin->word);
	}
	for (size_t i = 0; vector->faults && i < vector->faults->count; i++) {
		char *fault = fault_describe(&vector->faults->faults[i]);

		print_line(view, 1, "fault: %s", fault);
		free(fault);
	}
	for (size_t i = 0; i < vector->n_xfails; i++) {
		const struct vector_xfail *xfail = &vector->xfails[i];

		print_line(view, 1, "xfail: %s on %s%s%s",
			   xfail->kind ? xfail->kind : "any finding",
			   xfail->device ? xfail->device : "every device",
			   xfail->reason ? ": " : "", xfail->reason ? xfail->reason : "");
	}
}

static void show_source(const struct view *view, const struct vector_source *source)
{
	char *text = source->name ? text_format("header %s: ", source->name) : xstrdup("source: ");
	size_t size = strlen(source->text);

	text_append(&text, "%s, %zu bytes", source->path ? source->path : "in the vector", size);
	if (source->options)
		text_append(&text, ", compiled with '%s'", source->options);
	print_line(view, 2, "%s", text);
	if (view->full || (!source->path && size <= MAX_SOURCE_SIZE))
		print_lines(view->out, "      | ", source->text);
	free(text);
}

static void show_program(const struct view *view)
{
	const struct vector_program *program = &view->vector->program;

	print_line(view, 1, "program");
	for (size_t i = 0; i < program->n_sources; i++)
		show_source(view, &program->sources[i]);
	for (size_t i = 0; i < program->n_headers; i++)
		show_source(view, &program->headers[i]);
	if (program->blob)
		print_line(view, 2, "%s: %zu bytes", program->blob_is_spirv ? "spirv" : "binary",
			   program->blob_size);
	if (program->options && *program->options)
		print_line(view, 2, "options: %s", program->options);
	for (size_t i = 0; view->full && i < program->n_include_dirs; i++)
		print_line(view, 2, "include: %s", program->include_dirs[i]);
}

static void show_type(const struct view *view, const struct type *type)
{
	print_line(view, 1, "type %s: %zu bytes", type->name, type->size);
	for (const struct field *field = type->fields; field < type->fields + type->n_fields;
	     field++) {
		if (field->count)
			print_line(view, 2, "%s: %s[%zu] at %zu", field->name, field->type->name,
				   field->count, field->offset);
		else
			print_line(view, 2, "%s: %s at %zu", field->name, field->type->name,
				   field->offset);
	}
}

static void append_pointers(char **text, const struct clrig_job *job, size_t buffer)
{
	size_t count = 0;

	for (size_t i = 0; clrig_job_get_pointer(job, i); i++)
		count += clrig_job_get_pointer(job, i)->buffer == buffer;
	if (count)
		text_append(text, ", with %zu pointer%s", count, text_plural(count));
}

static void append_job_buffer(char **text, const struct view *view, size_t index)
{
	const struct clrig_buffer *buffer = clrig_job_get_buffer(view->vector->job, index);
	unsigned int tries;

	if (buffer->kind == CLRIG_BUFFER_VIEW)
		text_append(text, ", a view of %s from byte %zu", buffer_name(view, buffer->parent),
			    buffer->offset);
	else if (!view->vector->buffers[index].array.data)
		text_append(text, ", poisoned");
	if (view->vector->buffers[index].scratch)
		text_append(text, ", scratch");
	if (buffer->kind == CLRIG_BUFFER_SVM)
		text_append(text, ", svm");
	if (buffer->kind == CLRIG_BUFFER_IMAGE)
		text_append(text, ", a %s image of %s %s",
			    keyword_describe(keywords_image_type, buffer->image.type),
			    keyword_describe(keywords_image_order,
					     buffer->image.format.image_channel_order),
			    keyword_describe(keywords_image_channel,
					     buffer->image.format.image_channel_data_type));
	if (buffer->access != CLRIG_ACCESS_READ_WRITE)
		text_append(text, ", %s only", keyword_describe(keywords_access, buffer->access));
	append_pointers(text, view->vector->job, index);
	if (clrig_job_get_status_word(view->vector->job, &tries) == index)
		text_append(text, ", the status word (tries: %u)", tries);
}

static void append_call_buffer(char **text, const struct vector_call *call, size_t index)
{
	if (index == CALL_OUTPUT)
		text_append(text, ", poisoned");
	if (index == CALL_INPUT2 && call->same_input)
		text_append(text, ", the same array as input1");
	if (call->misalign[index])
		text_append(text, ", misaligned by %zu bytes", call->misalign[index]);
}

static void show_buffers(const struct view *view)
{
	const struct vector *vector = view->vector;

	if (vector->n_buffers)
		print_line(view, 1, "buffers");
	for (size_t i = 0; i < vector->n_buffers; i++) {
		const struct array *array = &vector->buffers[i].array;
		char *text = array_heading(buffer_name(view, i), array);

		if (vector->call)
			append_call_buffer(&text, vector->call, i);
		else
			append_job_buffer(&text, view, i);
		print_line(view, 2, "%s", text);
		if (array->data)
			show_array(view->out, 3 * INDENT, array, NULL, view->full);
		free(text);
	}
}

static void show_expectation(const struct view *view, int depth, const char *lead,
			     const struct expectation *expectation)
{
	const struct array *values = &expectation->values;
	char *text = array_heading(buffer_name(view, expectation->buffer), values);

	if (expectation->hash)
		text_append(&text, ", hash %s", expectation->hash);
	else if (!values->data)
		text_append(&text, ", not recorded yet");
	if (!tolerance_is_zero(&expectation->tolerance)) {
		text_append(&text, ", within");
		tolerance_append(&text, &expectation->tolerance);
	}
	if (expectation->selected)
		text_append(&text, ", %zu checked",
			    elements_count_selected(expectation->selected, values->count));
	if (expectation->length_buffer != CLRIG_NONE)
		text_append(&text, ", length in %s", buffer_name(view, expectation->length_buffer));
	if (expectation->record)
		text_append(&text, ", in any order");
	if (expectation->record > 1)
		text_append(&text, " of records of %zu", expectation->record);
	print_line(view, depth, "%s%s", lead, text);
	if (values->data)
		show_array(view->out, (depth + 1) * INDENT, values, expectation->selected,
			   view->full);
	free(text);
}

static void show_expectations(const struct view *view, int depth, const char *lead, size_t step)
{
	for (size_t i = 0; i < view->vector->n_expectations; i++) {
		if (view->vector->expectations[i].step == step)
			show_expectation(view, depth, lead, &view->vector->expectations[i]);
	}
}

static void append_bytes(char **text, const unsigned char *bytes, size_t size)
{
	text_append(text, "bytes ");
	for (size_t i = 0; i < size; i++)
		text_append(text, "%s%02x", i && i % 4 == 0 ? " " : "", bytes[i]);
}

static void append_value(char **text, const struct clrig_arg *arg, const struct type *type)
{
	if (!type) {
		append_bytes(text, arg->value, arg->size);
		return;
	}

	char *value = element_format(type, arg->value);

	text_append(text, "%s %s", type->name, value);
	free(value);
}

static void append_arg(char **text, const struct view *view, const struct clrig_arg *arg,
		       const struct type *type)
{
	switch (arg->kind) {
	case CLRIG_ARG_NULL:
		text_append(text, "null");
		break;
	case CLRIG_ARG_BUFFER:
		text_append(text, "%s", buffer_name(view, arg->buffer));
		if (arg->offset)
			text_append(text, " + %zu bytes", arg->offset);
		break;
	case CLRIG_ARG_VALUE:
		append_value(text, arg, type);
		break;
	case CLRIG_ARG_LOCAL:
		text_append(text, "local %zu bytes", arg->size);
		break;
	case CLRIG_ARG_SAMPLER:
		text_append(text, "sampler (%s%s, %s)",
			    arg->sampler.normalized ? "normalized, " : "",
			    keyword_describe(keywords_addressing, arg->sampler.addressing),
			    keyword_describe(keywords_filter, arg->sampler.filter));
		break;
	}
}

static void append_range(char **text, const char *name, const size_t *extents,
			 unsigned int dimensions)
{
	for (unsigned int i = 0; i < dimensions; i++) {
		if (extents[i]) {
			text_append(text, ", %s ", name);
			append_extents(text, extents, dimensions);
			return;
		}
	}
}

static void append_launch(char **text, const struct view *view, const struct clrig_launch *launch,
			  const struct type *const *types)
{
	text_append(text, "(");
	for (size_t i = 0; i < launch->n_args; i++) {
		text_append(text, "%s", i ? ", " : "");
		append_arg(text, view, &launch->args[i], types ? types[i] : NULL);
	}
	text_append(text, "), global ");
	append_extents(text, launch->global, launch->dimensions);
	append_range(text, "local", launch->local, launch->dimensions);
	append_range(text, "offset", launch->offset, launch->dimensions);
}

static void append_action(char **text, const struct view *view, size_t index)
{
	const struct clrig_step *step = clrig_job_get_step(view->vector->job, index);

	switch (step->kind) {
	case CLRIG_STEP_LAUNCH:
		text_append(text, "%s", step->launch.kernel);
		append_launch(text, view, &step->launch, view->vector->steps[index].arg_types);
		break;
	case CLRIG_STEP_COPY:
		text_append(text, "copy %zu bytes from %s + %zu to %s + %zu", step->copy.size,
			    buffer_name(view, step->copy.from), step->copy.from_offset,
			    buffer_name(view, step->copy.to), step->copy.to_offset);
		break;
	case CLRIG_STEP_FILL:
		text_append(text, "fill %zu bytes of %s + %zu with ", step->fill.size,
			    buffer_name(view, step->fill.buffer), step->fill.offset);
		append_bytes(text, step->fill.pattern, step->fill.pattern_size);
		break;
	}
}

static void append_step_name(char **text, const struct vector *vector, size_t index)
{
	const struct vector_step *step = &vector->steps[index];

	if (step->id)
		text_append(text, "%s", step->id);
	else
		text_append(text, "%zu", step->position ? step->position : index + 1);
}

static void show_edges(const struct view *view, const struct clrig_step *step)
{
	char *text = NULL;

	for (size_t i = 0; i < step->n_after; i++) {
		text_append(&text, "%s", i ? ", " : "");
		append_step_name(&text, view->vector, step->after[i]);
	}
	print_line(view, 3, "after: %s", text ? text : "nothing");
	free(text);
}

static void show_step(const struct view *view, size_t index)
{
	const struct clrig_step *step = clrig_job_get_step(view->vector->job, index);
	char *text = NULL;

	append_step_name(&text, view->vector, index);
	text_append(&text, ": ");
	append_action(&text, view, index);
	print_line(view, 2, "%s", text);
	free(text);
	if (index > 0)
		show_edges(view, step);
	if (step->repeat > 1)
		print_line(view, 3, "repeat: %zu", step->repeat);
	if (step->swaps)
		print_line(view, 3, "swap: %s, %s", buffer_name(view, step->swap[0]),
			   buffer_name(view, step->swap[1]));
	show_expectations(view, 3, "expect ", index);
}

static void show_outcome(const struct view *view)
{
	const struct vector *vector = view->vector;
	const char *name = vector->status ? clrig_status_get_name(vector->status) : NULL;

	print_line(view, 1, "expect");
	if (vector->any_failure || name)
		print_line(view, 2, "status: %s", vector->any_failure ? "any failure" : name);
	else
		print_line(view, 2, "status: %d", vector->status);
	show_expectations(view, 2, "", CLRIG_NONE);
}

void show_vector(FILE *out, const struct vector *vector, bool full)
{
	struct view view = {out, vector, full};

	print_line(&view, 0, "%s  (%s:%d)", vector->name, vector->file, vector->line);
	show_conditions(&view);
	if (!vector->call && !vector->job)
		return;
	if (vector->call)
		print_line(&view, 1, "call: w1 %d, w2 %d", vector->call->w1, vector->call->w2);
	else
		show_program(&view);
	for (size_t i = 0; i < vector->n_types; i++)
		show_type(&view, vector->types[i]);
	show_buffers(&view);
	if (vector->n_steps)
		print_line(&view, 1, "steps");
	for (size_t i = 0; i < vector->n_steps; i++)
		show_step(&view, i);
	show_outcome(&view);
}
