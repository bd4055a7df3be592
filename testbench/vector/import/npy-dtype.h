/* NumPy's element types, and how their numbers map onto ours. */
#ifndef IMPORT_NPY_DTYPE_H
#define IMPORT_NPY_DTYPE_H

#include "testbench/vector/type.h"

#include <jansson.h>

#define NPY_MAGIC "\x93NUMPY"
#define NPY_MAGIC_SIZE 6
#define NPY_HOST_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

/* A number, a complex pair or a record; as a record's field, an array of them. */
struct dtype {
	size_t size; /* of one */
	enum scalar scalar;
	size_t lanes; /* 2 for complex, 0 for a record or padding */
	bool swapped; /* its byte order is not the host's */
	struct dtype *fields;
	size_t n_fields;

	const char *name; /* of a field; it points into the descr */
	size_t offset, count;
};

/* Reads a header's `descr`, which must outlive the result. Clear @p dtype even after a failure. */
int dtype_parse(const json_t *descr, struct dtype *dtype, char **error);
void dtype_clear(struct dtype *dtype);

/* NumPy's letter for the kind of @p scalar: i, u or f. */
char dtype_kind(enum scalar scalar);

/* Where the file keeps one number of an element. */
struct dtype_source {
	enum scalar scalar;
	size_t offset;
	bool swapped;
};

/*
 * Finds the source of each of @p type's leaves, in @p count items of @p dtype. Structs take a
 * record's fields by name; otherwise numbers go in order.
 */
int dtype_match(const struct dtype *dtype, size_t count, const struct type *type,
		struct dtype_source *sources, char **error);

/* Whether @p type has three lanes and the room of four. */
bool type_has_spare_lane(const struct type *type);

#endif
