#include "config.h"

#include "testbench/worker/guarded-buffer.h"

#include "host/draw.h"
#include "util/large.h"

#include <string.h>

#define ALIGNMENT 128

void guarded_buffer_init(struct guarded_buffer *array, const struct vector *vector, size_t index,
			 unsigned char poison)
{
	const struct array *contents = &vector->buffers[index].array;
	size_t misalign = vector->call ? vector->call->misalign[index] : 0;
	/*
	 * Each array has its own pattern, or a transfer from one guard to another would go unseen.
	 */
	struct rng rng = {rng_derive(poison, index)};

	array->size = array_bytes(contents);
	array->block = large_alloc(ALIGNMENT + misalign + array->size + 2 * GUARD_BYTES);
	array->data = array->block + GUARD_BYTES + -(uintptr_t)array->block % ALIGNMENT + misalign;
	draw_ints(&rng, array->guard, ARRAY_SIZE(array->guard));
	memcpy(array->data - GUARD_BYTES, array->guard, GUARD_BYTES);
	memcpy(array->data + array->size, array->guard, GUARD_BYTES);
	if (contents->data)
		memcpy(array->data, contents->data, array->size);
	else
		memset(array->data, poison, array->size);
}

static void check_guard(const struct guarded_buffer *array, ptrdiff_t start,
			struct clrig_overrun *overrun)
{
	const unsigned char *pattern = (const unsigned char *)array->guard;

	if (memcmp(array->data + start, pattern, GUARD_BYTES) == 0)
		return;
	for (ptrdiff_t i = 0; i < GUARD_BYTES; i++) {
		if (array->data[start + i] == pattern[i])
			continue;
		if (overrun->bytes++ == 0)
			overrun->first = start + i;
		overrun->last = start + i;
	}
}

void guarded_buffer_check(const struct guarded_buffer *array, struct clrig_overrun *overrun)
{
	check_guard(array, -GUARD_BYTES, overrun);
	check_guard(array, (ptrdiff_t)array->size, overrun);
}
