#include "config.h"

#include "testbench/scoreboard/unwritten.h"

#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/value.h"
#include "util/simd.h"

#include <string.h>
#include <sys/param.h>

#define BLOCK 256 /* elements that the quick test rules out together */

static bool is_poison(const char *bytes, size_t size, unsigned char poison)
{
	for (size_t i = 0; i < size; i++) {
		if ((unsigned char)bytes[i] != poison)
			return false;
	}
	return true;
}

const struct leaf *poison_find_leaf(const struct poison_search *search, size_t index)
{
	const struct type *type = search->array->type;

	for (const struct leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves; leaf++) {
		size_t offset = index * type->size + leaf->offset, size = scalar_size(leaf->scalar);

		if (is_poison((const char *)search->array->data + offset, size, search->poison) &&
		    (!search->second ||
		     is_poison((const char *)search->second + offset, size, search->second_poison)))
			return leaf;
	}
	return NULL;
}

/* The widest word, up to 4 bytes, that each number of the type is made of. */
static size_t word_size(const struct type *type)
{
	size_t sizes = type->size | sizeof(uint32_t);

	for (size_t i = 0; i < type->n_leaves; i++)
		sizes |= scalar_size(type->leaves[i].scalar) | type->leaves[i].offset;
	return sizes & -sizes;
}

/* Whether any word is all poison. */
VECTORISED static bool has_poisoned_word(const char *bytes, size_t size, size_t word,
					 unsigned char poison)
{
	uint32_t pattern = poison * UINT32_C(0x01010101), found = 0;

	if (word == 1)
		return memchr(bytes, poison, size);
	if (word == sizeof(uint16_t)) {
		for (size_t i = 0; i < size / 2; i++)
			found |= VALUE_AT(uint16_t, bytes + 2 * i) == (uint16_t)pattern;
	} else {
		for (size_t i = 0; i < size / 4; i++)
			found |= VALUE_AT(uint32_t, bytes + 4 * i) == pattern;
	}
	return found;
}

size_t poison_find(const struct poison_search *search, size_t start)
{
	const struct array *array = search->array;
	size_t word = word_size(array->type);

	for (size_t i = start; i < array->count;) {
		size_t block = MIN(BLOCK, array->count - i);

		if (i % BLOCK == 0 &&
		    !has_poisoned_word(element_at(array, i), block * array->type->size, word,
				       search->poison))
			i += BLOCK;
		else if ((!search->selected || search->selected[i]) && poison_find_leaf(search, i))
			return i;
		else
			i++;
	}
	return CLRIG_NONE;
}
