#include "config.h"

#include "testbench/worker/execute.h"

#include "host/draw.h"
#include "testbench/worker/simulation.h"
#include "testbench/worker/symptom.h"
#include "util/large.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 128

/* One of the caller's arrays, between two guards. */
struct guarded_array {
	unsigned char *block, *data;
	size_t size;
	int32_t guard[GUARD_BYTES / sizeof(int32_t)];
};

static void array_init(struct guarded_array *array, const struct vector *vector, size_t index,
		       unsigned char poison)
{
	const struct array *contents = &vector->buffers[index].array;
	size_t misalign = vector->call->misalign[index];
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

static void check_guard(const struct guarded_array *array, ptrdiff_t start,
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

/* The block passes to @p buffer. */
static void array_finish(struct guarded_array *array, struct outcome_buffer *buffer)
{
	check_guard(array, -GUARD_BYTES, &buffer->overrun);
	check_guard(array, (ptrdiff_t)array->size, &buffer->overrun);
	buffer->block = array->block;
	buffer->data = array->data;
}

void execute_call(struct rig *rig, const struct vector *vector, struct outcome *outcome)
{
	const struct vector_call *call = vector->call;
	struct guarded_array arrays[CALL_BUFFERS];

	for (size_t i = 0; i < CALL_BUFFERS; i++)
		array_init(&arrays[i], vector, i, outcome->poison);
	simulation_note_buffer(vector, CALL_OUTPUT, arrays[CALL_OUTPUT].data);
	outcome->status = plugin_call_driver(
		rig_get_plugin(rig), (unsigned int)vector->buffers[CALL_INPUT1].array.count,
		(int *)arrays[CALL_INPUT1].data,
		(int *)arrays[call->same_input ? CALL_INPUT1 : CALL_INPUT2].data, call->w1,
		call->w2, (int *)arrays[CALL_OUTPUT].data);
	if (outcome->status != 0)
		symptom_show(SYMPTOM_ERROR);
	outcome->has_data = true;
	for (size_t i = 0; i < CALL_BUFFERS; i++)
		array_finish(&arrays[i], &outcome->buffers[i]);
}
