#ifndef UNIT_ARRAY_TEXT_H
#define UNIT_ARRAY_TEXT_H

#include "testbench/vector/vector.h"
#include "util/text.h"

/* An array in one line, such as "short 2x3: 1 2 3 4 5 6". Release it with free(). */
static inline char *array_text(const struct array *array)
{
	char *text = xstrdup(array->type->name), number[SCALAR_TEXT_SIZE];

	for (size_t axis = 0; axis < array->rank; axis++)
		text_append(&text, "%c%zu", axis ? 'x' : ' ', array->shape[axis]);
	text_append(&text, ":");
	for (size_t at = 0; at < array_bytes(array); at += array->type->size) {
		for (size_t i = 0; i < array->type->n_leaves; i++) {
			const struct leaf *leaf = &array->type->leaves[i];

			scalar_format(leaf->scalar, (char *)array->data + at + leaf->offset,
				      number);
			text_append(&text, " %s", number);
		}
	}
	return text;
}

#endif
