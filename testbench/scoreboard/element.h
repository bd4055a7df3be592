/* Elements of arrays: reaching them, and how messages name and spell them. */
#ifndef SCOREBOARD_ELEMENT_H
#define SCOREBOARD_ELEMENT_H

#include "testbench/vector/vector.h"

static inline const char *element_at(const struct array *array, size_t index)
{
	return (const char *)array->data + index * array->type->size;
}

/* How many of the first @p count elements are selected; NULL selects them all. */
size_t elements_count_selected(const bool *selected, size_t count);

/* "out[7]", or "out[1, 3]" where the array has a shape. Release it with free(). */
char *element_name(const char *name, const struct array *array, size_t index);

/* "7", or "(1, 2, 3)" for an element of several numbers. Release it with free(). */
char *element_format(const struct type *type, const void *element);

#endif
