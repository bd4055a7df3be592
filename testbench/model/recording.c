#include "config.h"

#include "testbench/model/recording.h"

#include "testbench/scoreboard/element.h"
#include "util/alloc.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Both ends are the same program, so the structs travel as they lie in memory. */
struct saved_head {
	int64_t status;
	uint64_t count, binary_size;
};

struct saved_item {
	uint64_t index, buffer, count, holds;
};

static struct recorded *add(struct recording *recording, const struct vector *vector, size_t index,
			    const struct expectation *rules)
{
	struct recorded *item = PUSH(recording->items, recording->count);

	item->index = index;
	item->expectation = *rules;
	item->expectation.hash = NULL;
	item->expectation.values = vector->buffers[rules->buffer].array;
	item->expectation.values.data = NULL;
	return item;
}

struct recorded *recording_add_named(struct recording *recording, const struct vector *vector,
				     size_t index)
{
	return add(recording, vector, index, &vector->expectations[index]);
}

struct recorded *recording_add_output(struct recording *recording, const struct vector *vector,
				      size_t buffer, size_t step)
{
	struct expectation rules = {.buffer = buffer,
				    .step = step,
				    .length_buffer = CLRIG_NONE,
				    .line = vector->buffers[buffer].line};

	return add(recording, vector, CLRIG_NONE, &rules);
}

void recording_clear(struct recording *recording)
{
	for (size_t i = 0; i < recording->count; i++)
		free(recording->items[i].expectation.values.data);
	free(recording->items);
	free(recording->binary);
	*recording = (struct recording){0};
}

/* Leaves out padding and unchecked elements. */
static void copy_checked(const struct expectation *expectation, const char *from)
{
	const struct array *values = &expectation->values;
	const struct type *type = values->type;

	if (values->count && !expectation->selected && !type_has_padding(type)) {
		memcpy(values->data, from, array_bytes(values));
		return;
	}
	for (size_t i = 0; i < values->count; i++) {
		if (expectation->selected && !expectation->selected[i])
			continue;
		for (size_t l = 0; l < type->n_leaves; l++) {
			size_t at = i * type->size + type->leaves[l].offset;

			memcpy((char *)values->data + at, from + at,
			       scalar_size(type->leaves[l].scalar));
		}
	}
}

static void set_count(struct expectation *expectation, size_t count)
{
	expectation->values.count = count;
	if (expectation->length_buffer != CLRIG_NONE)
		expectation->values.rank = 0;
}

/* NaNs come last. */
static int order_records(const void *first, const void *second, void *context)
{
	const struct expectation *expectation = context;
	const struct type *type = expectation->values.type;

	for (size_t i = 0; i < expectation->record * type->n_leaves; i++) {
		const struct leaf *leaf = &type->leaves[i % type->n_leaves];
		size_t at = i / type->n_leaves * type->size + leaf->offset;
		long double a = scalar_get(leaf->scalar, (const char *)first + at);
		long double b = scalar_get(leaf->scalar, (const char *)second + at);

		if (!isnan(a) != !isnan(b))
			return isnan(a) ? 1 : -1;
		if (a < b || a > b)
			return a < b ? -1 : 1;
	}
	return 0;
}

void recorded_set_values(struct recorded *item, const void *data, size_t count)
{
	struct expectation *expectation = &item->expectation;
	struct array *values = &expectation->values;
	size_t size = values->type->size, record = expectation->record;

	set_count(expectation, count);
	values->data = xcalloc(count, size);
	copy_checked(expectation, data);
	if (record && !expectation->selected)
		qsort_r(values->data, count / record, record * size, order_records, expectation);
}

/* Whether it checks floats, and none of them is finite. */
static bool lacks_finite_values(const struct expectation *expectation)
{
	const struct array *values = &expectation->values;
	const struct type *type = values->type;
	bool any = false;

	for (size_t i = 0; type_has_scalar(type, SCALAR_HALF, SCALAR_DOUBLE) && i < values->count;
	     i++) {
		for (size_t l = 0; l < type->n_leaves; l++) {
			const struct leaf *leaf = &type->leaves[l];

			if (!scalar_is_float(leaf->scalar) ||
			    (expectation->selected && !expectation->selected[i]))
				continue;
			if (isfinite(
				    scalar_get(leaf->scalar, element_at(values, i) + leaf->offset)))
				return false;
			any = true;
		}
	}
	return any;
}

void recording_review(const struct recording *recording, const struct vector *vector,
		      struct findings *findings)
{
	for (size_t i = 0; i < recording->count; i++) {
		const struct expectation *expectation = &recording->items[i].expectation;
		const char *name = vector->buffers[expectation->buffer].name;

		if (recording->items[i].holds || !lacks_finite_values(expectation))
			continue;

		struct finding *finding =
			findings_append(findings, RULE_NOT_FINITE,
					"every float to record for %s is NaN or infinite", name);

		finding->where = text_format("%s:%d", vector->file, expectation->line);
		finding->subject = xstrdup(name);
		finding->hint = xstrdup("check that the inputs lie in the kernel's domain");
	}
}

bool recording_status_holds(const struct vector *vector, int status)
{
	return vector->any_failure ? status != 0 : status == vector->status;
}

void recording_move_into(struct recording *recording, struct vector *vector)
{
	for (struct recorded *item = recording->items; item < recording->items + recording->count;
	     item++) {
		if (item->index == CLRIG_NONE) {
			item->expectation.tolerance =
				vector->buffers[item->expectation.buffer].model_tolerance;
			*PUSH(vector->expectations, vector->n_expectations) = item->expectation;
		} else {
			struct expectation *expectation = &vector->expectations[item->index];

			free(expectation->values.data);
			free(expectation->hash);
			free(expectation->file);
			*expectation = item->expectation;
			expectation->file = NULL;
		}
		item->expectation.values.data = NULL;
	}
	if (!recording_status_holds(vector, recording->status)) {
		vector->status = recording->status;
		vector->any_failure = false;
	}
	recording_clear(recording);
}

static bool put(FILE *file, const void *data, size_t size)
{
	return size == 0 || fwrite(data, size, 1, file) == 1;
}

static bool get(FILE *file, void *data, size_t size)
{
	return size == 0 || fread(data, size, 1, file) == 1;
}

int recording_save(const struct recording *recording, const char *path)
{
	struct saved_head head = {recording->status, recording->count, recording->binary_size};
	FILE *file = fopen(path, "we");

	if (!file)
		return -1;

	bool ok = put(file, &head, sizeof(head)) &&
		  put(file, recording->binary, recording->binary_size);

	for (size_t i = 0; ok && i < recording->count; i++) {
		const struct recorded *item = &recording->items[i];
		const struct array *values = &item->expectation.values;
		struct saved_item saved = {item->index, item->expectation.buffer, values->count,
					   item->holds};

		ok = put(file, &saved, sizeof(saved)) &&
		     put(file, values->data, array_bytes(values));
	}
	return fclose(file) == 0 && ok ? 0 : -1;
}

static bool load_item(struct recording *recording, const struct vector *vector, FILE *file)
{
	struct saved_item saved;

	if (!get(file, &saved, sizeof(saved)) || saved.buffer >= vector->n_buffers ||
	    (saved.index != CLRIG_NONE && saved.index >= vector->n_expectations))
		return false;

	struct recorded *item =
		saved.index == CLRIG_NONE
			? recording_add_output(recording, vector, saved.buffer, CLRIG_NONE)
			: recording_add_named(recording, vector, saved.index);
	struct array *values = &item->expectation.values;

	if (saved.count != values->count && item->expectation.length_buffer == CLRIG_NONE)
		return false;
	item->holds = saved.holds;
	set_count(&item->expectation, saved.count);
	values->data = xmalloc(array_bytes(values));
	return get(file, values->data, array_bytes(values));
}

int recording_load(struct recording *recording, const struct vector *vector, const char *path)
{
	struct saved_head head = {0};
	FILE *file = fopen(path, "re");

	if (!file)
		return -1;

	bool ok = get(file, &head, sizeof(head));

	recording->status = (int)head.status;
	if (ok && head.binary_size) {
		recording->binary_size = head.binary_size;
		recording->binary = xmalloc(head.binary_size);
		ok = get(file, recording->binary, head.binary_size);
	}
	for (size_t i = 0; ok && i < head.count; i++)
		ok = load_item(recording, vector, file);
	ok = ok && fgetc(file) == EOF;
	fclose(file);
	errno = EIO;
	return ok ? 0 : -1;
}
