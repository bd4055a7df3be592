#include "config.h"

#include "testbench/scoreboard/outcome.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>

void outcome_init(struct outcome *outcome, const struct vector *vector, unsigned char poison)
{
	*outcome = (struct outcome){
		.failed_step = CLRIG_NONE,
		.poison = poison,
		.buffers = xcalloc(vector->n_buffers, sizeof(*outcome->buffers)),
		.snapshots = xcalloc(vector->n_expectations, sizeof(*outcome->snapshots)),
		.length_snapshots =
			xcalloc(vector->n_expectations, sizeof(*outcome->length_snapshots)),
	};
}

static void free_snapshots(void **snapshots, size_t count)
{
	for (size_t i = 0; snapshots && i < count; i++)
		free(snapshots[i]);
	free(snapshots);
}

void outcome_clear(struct outcome *outcome, const struct vector *vector)
{
	for (size_t i = 0; outcome->buffers && i < vector->n_buffers; i++)
		free(outcome->buffers[i].block ?: outcome->buffers[i].data);
	free(outcome->buffers);
	free_snapshots(outcome->snapshots, vector->n_expectations);
	free_snapshots(outcome->length_snapshots, vector->n_expectations);
	free(outcome->failure);
	free(outcome->log);
	free(outcome->times);
	findings_clear(&outcome->diagnostics);
	*outcome = (struct outcome){.failed_step = CLRIG_NONE};
}

static void *contents(const struct outcome *outcome, void *const *snapshots, size_t index,
		      size_t buffer)
{
	return snapshots && snapshots[index] ? snapshots[index] : outcome->buffers[buffer].data;
}

const void *outcome_get_actual(const struct outcome *outcome, const struct vector *vector,
			       size_t index)
{
	return contents(outcome, outcome->snapshots, index, vector->expectations[index].buffer);
}

struct array outcome_get_length(const struct outcome *outcome, const struct vector *vector,
				size_t index)
{
	size_t buffer = vector->expectations[index].length_buffer;
	const struct array *declared = &vector->buffers[buffer].array;

	return (struct array){.type = declared->type,
			      .count = declared->count ? 1 : 0,
			      .data = contents(outcome, outcome->length_snapshots, index, buffer)};
}

bool outcome_get_array(const struct outcome *outcome, const struct vector *vector, size_t index,
		       struct array *array)
{
	const struct expectation *expectation = &vector->expectations[index];

	*array = vector->buffers[expectation->buffer].array;
	array->data = contents(outcome, outcome->snapshots, index, expectation->buffer);
	if (expectation->length_buffer == CLRIG_NONE)
		return true;

	struct array length = outcome_get_length(outcome, vector, index);
	long double count =
		length.count ? scalar_get(length.type->leaves[0].scalar, length.data) : -1;

	if (count < 0 || count > array->count || count != floorl(count))
		return false;
	array->count = (size_t)count;
	array->rank = 0;
	return true;
}
