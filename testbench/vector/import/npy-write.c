#include "config.h"

#include "testbench/vector/import/npy.h"

#include "testbench/vector/import/npy-dtype.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DATA_ALIGNMENT 64

/* Appends a tuple of @p rank extents, and of the lanes of a vector type. */
static void append_shape(char **text, const size_t *shape, size_t rank, const struct type *type)
{
	text_append(text, "(");
	for (size_t axis = 0; axis < rank; axis++)
		text_append(text, "%zu,", shape[axis]);
	if (!type->fields && type->n_leaves > 1)
		text_append(text, "%zu,", type->n_leaves);
	text_append(text, ")");
}

static void append_descr(char **text, const struct type *type)
{
	if (!type->fields) {
		enum scalar scalar = type->leaves[0].scalar;
		size_t size = scalar_size(scalar);

		text_append(text, "'%c%c%zu'", size == 1 ? '|' : NPY_HOST_ORDER, dtype_kind(scalar),
			    size);
		return;
	}

	text_append(text, "[");
	for (size_t i = 0; i < type->n_fields; i++) {
		const struct field *field = &type->fields[i];

		text_append(text, "('%s', ", field->name);
		append_descr(text, field->type);
		text_append(text, ", ");
		append_shape(text, &field->count, field->count > 0, field->type);
		text_append(text, "), ");
	}
	text_append(text, "]");
}

static char *describe(const struct array *array)
{
	char *text = xstrdup("{'descr': ");

	append_descr(&text, array->type);
	text_append(&text, ", 'fortran_order': False, 'shape': ");
	if (array->rank)
		append_shape(&text, array->shape, array->rank, array->type);
	else
		append_shape(&text, &array->count, 1, array->type);
	text_append(&text, "}");
	return text;
}

/* Writes all that precedes the values, in at most @p length + 2 * DATA_ALIGNMENT bytes. */
static size_t put_header(unsigned char *file, const char *text, size_t length)
{
	bool is_long = length + DATA_ALIGNMENT > UINT16_MAX;
	size_t length_size = is_long ? 4 : 2, start = NPY_MAGIC_SIZE + 2 + length_size;
	size_t end = ((start + length) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;

	memcpy(file, is_long ? NPY_MAGIC "\2" : NPY_MAGIC "\1", NPY_MAGIC_SIZE + 2);
	for (size_t i = 0; i < length_size; i++)
		file[NPY_MAGIC_SIZE + 2 + i] = (unsigned char)((end - start) >> (8 * i));
	memset(file + start, ' ', end - start);
	memcpy(file + start, text, length);
	file[end - 1] = '\n';
	return end;
}

/* Padding is left out, so that equal values give equal files. */
static size_t put_values(unsigned char *to, const struct array *array)
{
	const struct type *type = array->type;
	const char *element = array->data;
	size_t size = 0;

	if (array->count && !type->fields && !type_has_spare_lane(type)) {
		memcpy(to, array->data, array_bytes(array));
		return array_bytes(array);
	}
	for (size_t i = 0; i < array->count; i++, element += type->size) {
		for (size_t l = 0; l < type->n_leaves; l++) {
			size_t leaf_size = scalar_size(type->leaves[l].scalar);

			memcpy(to + size, element + type->leaves[l].offset, leaf_size);
			size += leaf_size;
		}
	}
	return size;
}

int npy_write(const char *path, const struct array *array, char **error)
{
	char *header = describe(array);
	size_t length = strlen(header);
	unsigned char *file = xmalloc(length + (size_t)2 * DATA_ALIGNMENT + array_bytes(array));
	size_t size = put_header(file, header, length);

	size += put_values(file + size, array);

	int rc = file_write(path, file, size), cause = errno;

	if (rc < 0)
		text_replace(error, "%s: %s", path, strerror(cause));
	free(file);
	free(header);
	errno = cause;
	return rc;
}
