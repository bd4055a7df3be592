#include "config.h"

#include "testbench/scoreboard/element.h"

#include "util/text.h"

size_t elements_count_selected(const bool *selected, size_t count)
{
	size_t total = 0;

	if (!selected)
		return count;
	for (size_t i = 0; i < count; i++)
		total += selected[i];
	return total;
}

char *element_name(const char *name, const struct array *array, size_t index)
{
	char *text = xstrdup("]");

	for (size_t axis = array->rank; axis > 1; axis--) {
		text_replace(&text, ", %zu%s", index % array->shape[axis - 1], text);
		index /= array->shape[axis - 1];
	}
	text_replace(&text, "%s[%zu%s", name, index, text);
	return text;
}

char *element_format(const struct type *type, const void *element)
{
	char number[SCALAR_TEXT_SIZE];
	char *text = xstrdup("");

	for (size_t i = 0; i < type->n_leaves; i++) {
		const struct leaf *leaf = &type->leaves[i];

		text_append(
			&text, "%s%s", i ? ", " : "",
			scalar_format(leaf->scalar, (const char *)element + leaf->offset, number));
	}
	if (type->n_leaves > 1)
		text_replace(&text, "(%s)", text);
	return text;
}
