#include "config.h"

#include "testbench/vector/import/npy.h"

#include "testbench/vector/import/npy-dtype.h"
#include "testbench/vector/import/python-literal.h"
#include "util/large.h"
#include "util/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_HEADER_SIZE ((size_t)1 << 20)
#define MAX_AXES 64 /* NumPy's own limit */

struct npy {
	const char *mappable; /* the path, if the file may be mapped */
	FILE *stream;
	size_t left; /* bytes not yet read */
	json_t *header;
	struct dtype dtype;
	bool fortran_order;
	size_t rank, shape[MAX_AXES];
	size_t items, items_per_element;
	struct dtype_source *sources; /* one for each leaf of the array's type */
	char *data;
	char *error;
};

static int open_file(struct npy *npy, const char *path, char **error)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return FAIL(error, "%s", strerror(errno));
	if (!S_ISREG(status.st_mode))
		return FAIL(error, "not a regular file");
	npy->left = (size_t)status.st_size;
	npy->stream = fopen(path, "rbe");
	return npy->stream ? 0 : FAIL(error, "%s", strerror(errno));
}

static int read_bytes(struct npy *npy, void *bytes, size_t size)
{
	if (size > npy->left || fread(bytes, 1, size, npy->stream) != size)
		return FAIL(&npy->error, "%s",
			    ferror(npy->stream) ? strerror(errno) : "the file is truncated");
	npy->left -= size;
	return 0;
}

static int read_header_size(struct npy *npy, size_t *size)
{
	unsigned char start[NPY_MAGIC_SIZE + 2], length[4] = {0};
	const unsigned char *version = start + NPY_MAGIC_SIZE;

	if (read_bytes(npy, start, sizeof(start)) < 0)
		return -1;
	if (memcmp(start, "PK", 2) == 0)
		return FAIL(&npy->error, "an archive: name it .npz");
	if (memcmp(start, NPY_MAGIC, NPY_MAGIC_SIZE) != 0)
		return FAIL(&npy->error, "not a .npy file; give raw bytes another extension");
	if (version[0] < 1 || version[0] > 3 || version[1] != 0)
		return FAIL(&npy->error, "unknown .npy version %d.%d", version[0], version[1]);
	if (read_bytes(npy, length, version[0] == 1 ? 2 : 4) < 0)
		return -1;

	*size = 0;
	for (size_t i = sizeof(length); i-- > 0;)
		*size = *size << 8 | length[i];
	if (*size > MAX_HEADER_SIZE)
		return FAIL(&npy->error, "the header is longer than %zu bytes", MAX_HEADER_SIZE);
	return 0;
}

static int parse_shape(struct npy *npy, const json_t *shape)
{
	if (!json_is_array(shape) || json_array_size(shape) > MAX_AXES)
		return FAIL(&npy->error, "the header has no usable 'shape'");

	npy->items = 1;
	for (; npy->rank < json_array_size(shape); npy->rank++) {
		const json_t *extent = json_array_get(shape, npy->rank);

		npy->shape[npy->rank] = (size_t)json_integer_value(extent);
		if (!json_is_integer(extent) ||
		    __builtin_mul_overflow(npy->items, npy->shape[npy->rank], &npy->items))
			return FAIL(&npy->error, "the header has no usable 'shape'");
	}
	return 0;
}

static int read_header(struct npy *npy)
{
	size_t size;

	if (read_header_size(npy, &size) < 0)
		return -1;

	char *text = xcalloc(size + 1, 1);
	int rc = read_bytes(npy, text, size);

	npy->header = python_literal_parse(text);
	free(text);
	if (rc < 0)
		return -1;

	const json_t *order = json_object_get(npy->header, "fortran_order");

	if (!json_is_boolean(order))
		return FAIL(&npy->error, "the header is damaged");
	npy->fortran_order = json_is_true(order);
	if (parse_shape(npy, json_object_get(npy->header, "shape")) < 0)
		return -1;
	return dtype_parse(json_object_get(npy->header, "descr"), &npy->dtype, &npy->error);
}

static int check_length(struct npy *npy)
{
	size_t size;

	if (__builtin_mul_overflow(npy->items, npy->dtype.size, &size) || size > npy->left)
		return FAIL(&npy->error, "the file is truncated: it holds %zu of %zu values",
			    npy->left / npy->dtype.size, npy->items);
	if (size < npy->left)
		return FAIL(&npy->error, "%zu byte%s too long; a file holds one array",
			    npy->left - size, text_plural(npy->left - size));
	return 0;
}

/* Decides how many of the file's items make an element, and from that the count and the shape. */
static int group_items(struct npy *npy, struct array *array)
{
	const struct type *type = array->type;
	size_t lanes = npy->dtype.lanes, last = npy->rank ? npy->shape[npy->rank - 1] : 1;
	size_t group = lanes && type->n_leaves > lanes ? type->n_leaves / lanes : 1;

	if (lanes == 1 && last == 4 && type_has_spare_lane(type))
		group = 4;
	if (last % group != 0)
		return FAIL(&npy->error, "its last axis has %zu value%s, but each %s takes %zu",
			    last, text_plural(last), type->name, group);
	npy->items_per_element = group;
	array->count = npy->items / group;

	size_t rank = group > 1 && last == group ? npy->rank - 1 : npy->rank;

	array->rank = rank > 1 && rank <= ARRAY_MAX_RANK ? rank : 0;
	for (size_t axis = 0; axis < array->rank; axis++)
		array->shape[axis] = axis == npy->rank - 1 ? last / group : npy->shape[axis];
	return 0;
}

static int plan_elements(struct npy *npy, size_t max_bytes, struct array *array)
{
	if (!array->type && npy->dtype.fields)
		return FAIL(&npy->error, "it holds records, so the buffer needs a type");
	if (!array->type)
		array->type = type_of(npy->dtype.scalar, npy->dtype.lanes);
	if (group_items(npy, array) < 0)
		return -1;
	if (array->count > max_bytes / array->type->size)
		return FAIL(&npy->error, "%zu elements of %s exceed the limit of %zu bytes",
			    array->count, array->type->name, max_bytes);

	npy->sources = xcalloc(array->type->n_leaves, sizeof(*npy->sources));
	return dtype_match(&npy->dtype, npy->items_per_element, array->type, npy->sources,
			   &npy->error);
}

static void reorder_from_fortran(struct npy *npy)
{
	size_t size = npy->dtype.size;
	char *ordered = xcalloc(npy->items, size);

	for (size_t from = 0; from < npy->items; from++) {
		size_t to = 0, rest = from;

		for (size_t axis = 0; axis < npy->rank; axis++) {
			to = to * npy->shape[axis] + rest % npy->shape[axis];
			rest /= npy->shape[axis];
		}
		memcpy(ordered + to * size, npy->data + from * size, size);
	}
	free(npy->data);
	npy->data = ordered;
}

static int convert_element(struct npy *npy, const struct array *array, size_t index)
{
	const struct type *type = array->type;
	const char *from = npy->data + index * npy->items_per_element * npy->dtype.size;
	char *to = (char *)array->data + index * type->size;

	for (size_t i = 0; i < type->n_leaves; i++) {
		const struct dtype_source *source = &npy->sources[i];
		const struct leaf *leaf = &type->leaves[i];
		size_t size = scalar_size(source->scalar);
		char value[sizeof(uint64_t)], text[SCALAR_TEXT_SIZE];

		for (size_t b = 0; b < size; b++)
			value[b] = from[source->offset + (source->swapped ? size - 1 - b : b)];
		if (source->scalar == leaf->scalar)
			memcpy(to + leaf->offset, value, size);
		else if (scalar_holds(leaf->scalar, scalar_get(source->scalar, value)))
			scalar_set(leaf->scalar, to + leaf->offset,
				   scalar_get(source->scalar, value));
		else
			return FAIL(&npy->error, "element [%zu]%s is %s, which type %s cannot hold",
				    index, leaf->path, scalar_format(source->scalar, value, text),
				    type_of(leaf->scalar, 1)->name);
	}
	return 0;
}

static bool needs_no_conversion(const struct npy *npy, const struct type *type)
{
	return !type->fields && !type_has_spare_lane(type) && !npy->dtype.fields &&
	       !npy->dtype.swapped && npy->dtype.scalar == type->leaves[0].scalar;
}

static int read_elements(struct npy *npy, struct array *array)
{
	if (npy->mappable && !npy->fortran_order && needs_no_conversion(npy, array->type))
		array->data = large_map(npy->mappable, (size_t)ftello(npy->stream), npy->left);
	if (array->data)
		return 0;
	npy->data = xmalloc(npy->left);
	if (read_bytes(npy, npy->data, npy->left) < 0)
		return -1;
	if (npy->fortran_order)
		reorder_from_fortran(npy);
	if (needs_no_conversion(npy, array->type)) {
		array->data = npy->data;
		npy->data = NULL;
		return 0;
	}

	array->data = xcalloc(array->count, array->type->size);
	for (size_t i = 0; i < array->count; i++) {
		if (convert_element(npy, array, i) < 0)
			return -1;
	}
	return 0;
}

/* Releases what @p npy holds, but for its stream. */
static int read_array(struct npy *npy, size_t max_bytes, struct array *array, char **error)
{
	struct array result = {.type = array->type};
	int rc = 0;

	if (read_header(npy) < 0 || check_length(npy) < 0 ||
	    plan_elements(npy, max_bytes, &result) < 0 || read_elements(npy, &result) < 0) {
		rc = FAIL(error, "%s", npy->error);
		large_free(result.data);
	} else {
		*array = result;
	}

	dtype_clear(&npy->dtype);
	json_decref(npy->header);
	free(npy->sources);
	free(npy->data);
	free(npy->error);
	return rc;
}

static int load(const char *path, bool may_map, size_t max_bytes, struct array *array, char **error)
{
	struct npy npy = {.mappable = may_map ? path : NULL};
	int rc = open_file(&npy, path, error);

	if (rc == 0) {
		rc = read_array(&npy, max_bytes, array, error);
		fclose(npy.stream);
	}
	return rc < 0 ? FAIL(error, "%s: %s", path, *error) : 0;
}

int npy_read_stream(FILE *stream, size_t size, size_t max_bytes, struct array *array, char **error)
{
	return read_array(&(struct npy){.stream = stream, .left = size}, max_bytes, array, error);
}

int npy_read(const char *path, size_t max_bytes, struct array *array, char **error)
{
	return load(path, false, max_bytes, array, error);
}

int npy_map(const char *path, size_t max_bytes, struct array *array, char **error)
{
	return load(path, true, max_bytes, array, error);
}
