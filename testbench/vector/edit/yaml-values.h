/* Values and arrays as YAML nodes. */
#ifndef EDIT_YAML_VALUES_H
#define EDIT_YAML_VALUES_H

#include "testbench/vector/vector.h"
#include "testbench/vector/yaml/yaml-node.h"

/* A number, a list of lanes, or a mapping of fields. */
struct node *values_element_node(const struct type *type, const void *element);

/* What follows `data`: nested rows where there is a shape. */
struct node *values_array_node(const struct array *array);

struct node *values_extents_node(const size_t *extents, size_t count);

/* A status by its name, if it has one. */
struct node *values_status_node(int status);

/* Whether the array is short enough to be read in a vector's text. */
bool values_are_few(const struct array *array);

/* Whether there are several elements, all the same bit for bit. */
bool values_are_constant(const struct array *array);

/* Whether text gives every number back bit for bit, as it does not for most NaNs. */
bool values_survive_text(const struct array *array);

bool values_have_clean_padding(const struct array *array);

/* The smallest box around some elements of an array. Without a shape, its rank is 1. */
struct box {
	size_t rank;
	size_t start[ARRAY_MAX_RANK], count[ARRAY_MAX_RANK];
};

/* @return whether the selected elements fill their box. */
bool values_find_box(const struct array *array, const bool *selected, struct box *box);

/* Copies the selected elements, which fill @p box. Release the result's data with free(). */
struct array values_crop(const struct array *array, const bool *selected, const struct box *box);

#endif
