/*
 * A folder has the program, the range, a file or more for each argument, and the memory before and
 * after the launch in Pre/ and Post/. The layer never forgets a setting of a kernel's handle, so
 * files may be left from an earlier one. The kernel's signature tells which count.
 */
#include "config.h"

#include "testbench/vector/import/intercept.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/image.h"
#include "testbench/vector/keyword.h"
#include "testbench/vector/source/description.h"
#include "testbench/vector/text-file.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KERNEL_FILE "kernelName.txt"
#define MAX_ARGS 1024

/* The lines of Image_MetaData_N.txt. */
enum {
	IMAGE_REGION,
	IMAGE_CHANNEL = 6,
	IMAGE_ORDER,
	IMAGE_TYPE,
	IMAGE_NUMBERS
};

struct argument {
	struct described_parameter parameter; /* zeros for what is not known */
	void *value;			      /* of memory, its handle */
	size_t size, offset;
	char *before, *after; /* of memory: the names of its contents */
};

struct importer {
	struct vector *vector;
	char *kernel, *type_names;
	struct clrig_launch launch;
	struct argument *arguments;
	struct clrig_arg *args;
	const struct type **originals; /* of the vector's types */
	size_t count, n_originals, bytes_left;
	char *error;
};

static bool has_file(const char *beside, const char *name)
{
	char *path = path_beside(beside, name);
	bool exists = access(path, F_OK) == 0;

	free(path);
	return exists;
}

bool intercept_is_capture(const char *path)
{
	return strcmp(basename(path), INTERCEPT_FILE) == 0 && has_file(path, KERNEL_FILE);
}

static char *read_file(struct importer *importer, const char *name, size_t *size)
{
	char *path = path_beside(importer->vector->file, name), *cause = NULL;
	char *data = regular_file_read(path, importer->bytes_left, size, &cause);

	if (data)
		importer->bytes_left -= *size;
	else
		text_replace(&importer->error, "cannot read %s: %s", name, cause);
	free(cause);
	free(path);
	return data;
}

/* NULL with no error if there is no such file. */
static char *read_if_there(struct importer *importer, const char *name, size_t *size)
{
	return has_file(importer->vector->file, name) ? read_file(importer, name, size) : NULL;
}

static char *read_for_arg(struct importer *importer, const char *prefix, size_t index,
			  const char *extension, size_t *size)
{
	char *name = text_format("%s%zu.%s", prefix, index, extension);
	char *data = read_if_there(importer, name, size);

	free(name);
	return data;
}

/* @return how many numbers @p text has, or 0 if it has anything else or more than @p most */
static size_t parse_numbers(const char *text, size_t *numbers, size_t most)
{
	size_t count = 0;
	char *end;

	for (; *(text += strspn(text, " \r\n")); text = end) {
		if (count == most || !isdigit((unsigned char)*text))
			return 0;
		errno = 0;
		numbers[count++] = strtoull(text, &end, 10);
		if (errno)
			return 0;
	}
	return count;
}

/* @return whether argument @p index has such a file, and it is sound */
static bool read_numbers(struct importer *importer, const char *prefix, size_t index,
			 size_t *numbers, size_t count)
{
	size_t size;
	char *text = read_for_arg(importer, prefix, index, "txt", &size);
	bool is_sound = text && parse_numbers(text, numbers, count) == count;

	if (text && !is_sound)
		text_replace(&importer->error, "%s%zu.txt should hold %zu number%s", prefix, index,
			     count, text_plural(count));
	free(text);
	return is_sound;
}

static int read_range(struct importer *importer, const char *text)
{
	struct clrig_launch *launch = &importer->launch;
	size_t numbers[9], count = parse_numbers(text, numbers, ARRAY_SIZE(numbers));
	size_t dimensions = count / 3;

	if (!count || count % 3)
		return FAIL(
			&importer->error,
			"expected the global sizes, the local sizes and the offsets, 1 to 3 of each");
	launch->dimensions = (unsigned int)dimensions;
	memcpy(launch->global, numbers, dimensions * sizeof(*numbers));
	memcpy(launch->local, numbers + dimensions, dimensions * sizeof(*numbers));
	memcpy(launch->offset, numbers + 2 * dimensions, dimensions * sizeof(*numbers));
	importer->vector->pins = launch->local[0] ? PIN_LOCAL : 0;
	return 0;
}

static char *cut_line_end(char *text)
{
	for (size_t length = text ? strlen(text) : 0; length && strchr("\r\n", text[length - 1]);)
		text[--length] = '\0';
	return text;
}

/* The source ends with a NUL, and is no more than that for a program that had none. */
static int read_program(struct importer *importer)
{
	struct vector_program *program = &importer->vector->program;
	char *folder = path_dir(importer->vector->file), *text;
	size_t size;

	*PUSH(program->include_dirs, program->n_include_dirs) = path_absolute(folder);
	free(folder);
	program->line = 1;
	program->options = cut_line_end(read_if_there(importer, "buildOptions.txt", &size));
	importer->launch.kernel = importer->kernel =
		cut_line_end(read_file(importer, KERNEL_FILE, &size));
	text = read_if_there(importer, "kernel.cl", &size);
	if (text && *text) {
		*PUSH(program->sources, program->n_sources) = (struct vector_source){
			path_beside(importer->vector->file, "kernel.cl"), .text = text};
		return importer->error ? -1 : 0;
	}
	free(text);
	program->blob_is_spirv = has_file(importer->vector->file, "kernel.spv");
	program->blob =
		read_if_there(importer, program->blob_is_spirv ? "kernel.spv" : "DeviceBinary0.bin",
			      &program->blob_size);
	if (!importer->error && !program->blob)
		return FAIL(&importer->error,
			    "the folder has no kernel.cl, kernel.spv or DeviceBinary0.bin");
	return importer->error ? -1 : 0;
}

/* As in Pre/Enqueue_0003_Kernel_add_Arg_1_Buffer_0002.bin. The kernel's name may be anything. */
static void find_contents(struct importer *importer, const char *moment, bool is_after)
{
	char *folder = path_beside(importer->vector->file, moment);
	DIR *dir = opendir(folder);

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		const char *last = NULL;

		for (const char *at = entry->d_name; (at = strstr(at, "_Arg_")); at++)
			last = at + strlen("_Arg_");

		size_t index = last ? strtoul(last, NULL, 10) : SIZE_MAX;

		if (index < importer->count && text_starts_with(entry->d_name, "Enqueue_")) {
			struct argument *argument = &importer->arguments[index];

			text_replace(is_after ? &argument->after : &argument->before, "%s/%s",
				     moment, entry->d_name);
		}
	}
	if (dir)
		closedir(dir);
	free(folder);
}

/* A description's structs do not outlast it. */
static const struct type *keep_type(struct importer *importer, const struct type *type)
{
	struct vector *vector = importer->vector;

	if (!type || !type->fields)
		return type;
	for (size_t i = 0; i < vector->n_types; i++)
		if (importer->originals[i] == type)
			return vector->types[i];

	struct type *copy = type_new_struct(type->name);

	for (const struct field *field = type->fields; field < type->fields + type->n_fields;
	     field++)
		type_add_field(copy, field->name, keep_type(importer, field->type), field->count);
	*PUSH(importer->originals, importer->n_originals) = type;
	return *PUSH(vector->types, vector->n_types) = copy;
}

static struct argument *add_argument(struct importer *importer)
{
	return PUSH(importer->arguments, importer->count);
}

static bool has_setting(const struct importer *importer, size_t index)
{
	char *value = text_format("Argument%zu.bin", index),
	     *local = text_format("Local%zu.txt", index);
	bool has =
		has_file(importer->vector->file, value) || has_file(importer->vector->file, local);

	free(local);
	free(value);
	return has;
}

/* From the source if possible; else from the names of the types, which not every runtime gives. */
static void list_parameters(struct importer *importer, const struct described_kernel *kernel)
{
	size_t size;
	char *rest;

	for (size_t i = 0; kernel && i < kernel->n_parameters; i++)
		add_argument(importer)->parameter = kernel->parameters[i];
	if (kernel)
		return;
	importer->type_names = read_if_there(importer, "ArgumentDataTypes.txt", &size);
	for (char *name = importer->type_names ? strtok_r(importer->type_names, "\r\n", &rest)
					       : NULL;
	     name && importer->count < MAX_ARGS; name = strtok_r(NULL, "\r\n", &rest))
		add_argument(importer)->parameter = (struct described_parameter){
			.info.type = name, .type = description_find_built_in(name)};
	if (!importer->count)
		while (importer->count < MAX_ARGS && has_setting(importer, importer->count))
			add_argument(importer);
}

static bool is_pointer(const struct argument *argument)
{
	const struct clrig_parameter *info = &argument->parameter.info;

	return text_ends_with(info->type ?: "", "*") ||
	       (info->address && info->address != CL_KERNEL_ARG_ADDRESS_PRIVATE);
}

static bool is_null(const struct argument *argument)
{
	for (size_t i = 0; i < argument->size; i++)
		if (((const char *)argument->value)[i])
			return false;
	return true;
}

static bool is_same_memory(const struct argument *a, const struct argument *b)
{
	return a->before && b->before && a->size == b->size && a->value && b->value &&
	       memcmp(a->value, b->value, a->size) == 0;
}

static int describe_image(struct importer *importer, const size_t *numbers,
			  struct clrig_image *image, struct array *array)
{
	*image = (struct clrig_image){(cl_mem_object_type)numbers[IMAGE_TYPE],
				      .format = {(cl_channel_order)numbers[IMAGE_ORDER],
						 (cl_channel_type)numbers[IMAGE_CHANNEL]}};
	image_set_region(image, numbers + IMAGE_REGION);
	if (!image_pixel_size(&image->format))
		return FAIL(&importer->error, "vectors cannot describe the format of its image");
	image_describe(image, array);
	return 0;
}

/* Takes @p expected, the contents after the launch. */
static void expect(struct vector *vector, void *expected)
{
	struct expectation *expectation = PUSH(vector->expectations, vector->n_expectations);

	*expectation = (struct expectation){vector->n_buffers - 1, CLRIG_NONE,
					    vector->buffers[vector->n_buffers - 1].array,
					    .length_buffer = CLRIG_NONE, .line = 1};
	expectation->values.data = expected;
}

/* A pointer into the middle of an allocation takes SVM. */
static struct clrig_buffer describe_use(const struct importer *importer,
					const struct argument *first)
{
	struct clrig_buffer buffer = {.access = CLRIG_ACCESS_READ};

	for (const struct argument *other = first; other < importer->arguments + importer->count;
	     other++) {
		if (other != first && !is_same_memory(first, other))
			continue;
		if (other->offset)
			buffer.kind = CLRIG_BUFFER_SVM;
		if (!other->parameter.is_only_read)
			buffer.access = CLRIG_ACCESS_READ_WRITE;
	}
	return buffer;
}

static int add_buffer(struct importer *importer, size_t index)
{
	const struct argument *argument = &importer->arguments[index];
	const char *name = argument->parameter.info.name;
	struct vector *vector = importer->vector;
	struct clrig_buffer buffer = describe_use(importer, argument);
	struct vector_buffer *entry = PUSH(vector->buffers, vector->n_buffers);
	struct array *array = &entry->array;
	size_t numbers[IMAGE_NUMBERS], size;
	void *after;

	entry->name = name && *name ? xstrdup(name) : text_format("arg%zu", index);
	entry->line = 1;
	array->data = read_file(importer, argument->before, &buffer.size);
	if (!array->data)
		return -1;
	array->type = keep_type(importer, argument->parameter.type);
	if (!array->type || buffer.size % array->type->size)
		array->type = type_of(SCALAR_UCHAR, 1);
	array->count = buffer.size / array->type->size;
	if (text_ends_with(argument->before, ".raw")) {
		buffer.kind = CLRIG_BUFFER_IMAGE;
		if (!read_numbers(importer, "Image_MetaData_", index, numbers, IMAGE_NUMBERS))
			return importer->error ? -1
					       : FAIL(&importer->error,
						      "Image_MetaData_%zu.txt is missing", index);
		if (describe_image(importer, numbers, &buffer.image, array) < 0)
			return -1;
	}
	if (array_bytes(array) != buffer.size || clrig_job_add_buffer(vector->job, &buffer) < 0)
		return FAIL(&importer->error, "%s does not fit the image's size and format",
			    argument->before);
	if (!argument->after)
		return 0;
	after = read_file(importer, argument->after, &size);
	if (after && size == buffer.size &&
	    (buffer.access != CLRIG_ACCESS_READ || memcmp(after, array->data, size) != 0)) {
		expect(vector, after);
		return 0;
	}
	if (after && size != buffer.size)
		text_replace(&importer->error, "%s has %zu bytes, but had %zu before the launch",
			     argument->after, size, buffer.size);
	free(after);
	return importer->error ? -1 : 0;
}

static int read_memory(struct importer *importer, size_t index, struct clrig_arg *arg)
{
	const struct argument *argument = &importer->arguments[index];

	*arg = (struct clrig_arg){CLRIG_ARG_BUFFER, importer->vector->n_buffers,
				  .offset = argument->offset};
	for (size_t i = 0; i < index; i++) {
		if (importer->args[i].kind == CLRIG_ARG_BUFFER &&
		    is_same_memory(&importer->arguments[i], argument)) {
			arg->buffer = importer->args[i].buffer;
			return 0;
		}
	}
	return add_buffer(importer, index);
}

/* Such as "CL_SAMPLER_FILTER_MODE = CL_FILTER_LINEAR, ...". What it lacks has OpenCL's default. */
static struct clrig_sampler parse_sampler(char *text)
{
	struct clrig_sampler sampler = {!strstr(text, "CL_FALSE"), CL_ADDRESS_CLAMP,
					CL_FILTER_NEAREST};
	char *rest;

	for (char *word = strtok_r(text, " ,=\r\n", &rest); word;
	     word = strtok_r(NULL, " ,=\r\n", &rest)) {
		keyword_find(keywords_addressing, word, &sampler.addressing);
		keyword_find(keywords_filter, word, &sampler.filter);
	}
	return sampler;
}

static bool read_sampler(struct importer *importer, size_t index, struct clrig_arg *arg)
{
	const char *type = importer->arguments[index].parameter.info.type;
	size_t size;
	char *text = !type || importer->arguments[index].parameter.is_sampler ||
				     text_equal(type, "sampler_t")
			     ? read_for_arg(importer, "Sampler", index, "txt", &size)
			     : NULL;

	if (!text)
		return false;
	*arg = (struct clrig_arg){CLRIG_ARG_SAMPLER, .sampler = parse_sampler(text)};
	free(text);
	return true;
}

/* A size without a value is local memory, or a null pointer. */
static bool read_size(struct importer *importer, size_t index, struct clrig_arg *arg)
{
	const struct argument *argument = &importer->arguments[index];
	cl_uint address = argument->parameter.info.address;
	bool is_local = address == CL_KERNEL_ARG_ADDRESS_LOCAL;

	arg->kind = is_local ? CLRIG_ARG_LOCAL : CLRIG_ARG_NULL;
	return (is_local || !argument->value || (is_pointer(argument) && !argument->before)) &&
	       read_numbers(importer, "Local", index, &arg->size, 1);
}

static int read_arg(struct importer *importer, size_t index, struct clrig_arg *arg)
{
	const struct argument *argument = &importer->arguments[index];
	const struct described_parameter *parameter = &argument->parameter;
	bool is_value = parameter->type && !is_pointer(argument);

	if (read_size(importer, index, arg) || read_sampler(importer, index, arg))
		return 0;
	if (importer->error)
		return -1;
	if (!argument->value)
		return FAIL(&importer->error, "Argument%zu.bin is missing", index);
	if (argument->before && !is_value && !is_null(argument))
		return read_memory(importer, index, arg);
	if (is_pointer(argument) && is_null(argument))
		return 0;
	if (is_pointer(argument) || parameter->is_sampler ||
	    text_matches(parameter->info.type ?: "", "^(image[123]d.*|sampler|queue)_t$", 0))
		return FAIL(&importer->error, "the capture lacks its contents");
	*arg = (struct clrig_arg){CLRIG_ARG_VALUE, .value = argument->value,
				  .size = argument->size};
	if (parameter->type && parameter->type->size == arg->size)
		importer->vector->steps->arg_types[index] = keep_type(importer, parameter->type);
	return 0;
}

static int read_args(struct importer *importer)
{
	struct vector *vector = importer->vector;

	importer->args = xcalloc(importer->count, sizeof(*importer->args));
	*PUSH(vector->steps, vector->n_steps) = (struct vector_step){
		.position = 1,
		.arg_types = xcalloc(importer->count, sizeof(const struct type *)),
		.line = 1};
	find_contents(importer, "Pre", false);
	find_contents(importer, "Post", true);
	for (size_t i = 0; i < importer->count; i++) {
		struct argument *argument = &importer->arguments[i];

		if (argument->parameter.has_pointer && !argument->parameter.is_unused &&
		    !vector->skip)
			vector->skip = text_format(
				"argument %zu holds pointers, and the Intercept Layer does not save what they lead to",
				i);
		argument->value = read_for_arg(importer, "Argument", i, "bin", &argument->size);
		read_numbers(importer, "SVM_Arg_Offset_", i, &argument->offset, 1);
	}
	for (size_t i = 0; !importer->error && i < importer->count; i++)
		if (read_arg(importer, i, &importer->args[i]) < 0)
			return FAIL(&importer->error, "argument %zu: %s", i, importer->error);
	return importer->error ? -1 : 0;
}

static int import(struct importer *importer, const char *text)
{
	struct vector *vector = importer->vector;
	struct clrig_step step = {.kind = CLRIG_STEP_LAUNCH};
	struct description *description;
	int rc;

	if (read_range(importer, text) < 0 || read_program(importer) < 0)
		return -1;
	description = description_new(&vector->program, NULL);
	list_parameters(importer, description_find_kernel(description, importer->kernel));
	rc = read_args(importer);
	description_free(description);
	if (rc < 0)
		return -1;
	/* As when the program died in the launch. */
	vector->expects_no_values = !has_file(vector->file, "Post");
	step.launch = importer->launch;
	step.launch.args = importer->args;
	step.launch.n_args = importer->count;
	rc = clrig_job_add_step(vector->job, &step);
	return rc < 0 ? FAIL(&importer->error, "the launch is not valid: %s",
			     clrig_status_get_name(rc))
		      : 0;
}

void intercept_parse(const char *path, const char *text, struct vector_file *file)
{
	struct vector *vector = vector_new();
	struct importer importer = {vector, .bytes_left = LIMIT_LOADED};
	char *folder = path_dir(path), *real = realpath(folder, NULL);

	vector->name = path_safe_name(basename(real ?: folder));
	vector->file = xstrdup(path);
	vector->line = vector->status_line = 1;
	clrig_job_new(&vector->job);
	must(vector->job);
	if (import(&importer, text) == 0) {
		PUSH(file->entries, file->count)->vector = vector;
	} else {
		vector_file_add_error(file, vector->name, path, 1, importer.error);
		vector_free(vector);
	}
	for (size_t i = 0; i < importer.count; i++) {
		free(importer.arguments[i].value);
		free(importer.arguments[i].before);
		free(importer.arguments[i].after);
	}
	free(importer.arguments);
	free(importer.args);
	free((void *)importer.originals);
	free(importer.type_names);
	free(importer.kernel);
	free(importer.error);
	free(real);
	free(folder);
}
