/* What must come out: the status, and buffers in whole or in part. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define PARTIAL_KEYS "region mask length order record|record_size"
#define HASH_PREFIX "xxh128:"
#define HASH_DIGITS 32

/* An expectation that is being read. */
struct pending_expectation {
	const struct node *node;
	const struct vector_buffer *buffer;
	struct expectation *expectation;
	struct region region;
};

static void read_region_extents(struct reader *reader, const struct node *node, size_t rank,
				size_t *extents)
{
	if (node && read_extents(reader, node, extents, ARRAY_MAX_RANK) != rank)
		refuse(reader, node,
		       "the region needs %zu extent%s, to go with the buffer's 'shape'", rank,
		       text_plural(rank));
}

static struct region read_region(struct reader *reader, const struct node *node,
				 const struct array *array)
{
	const struct node *start = map_get(node, "start|offset|origin"),
			  *count = map_get(node, "count|size|shape");
	struct region region = {.rank = 1, .count = 1, .shape = {array->count}};

	if (node)
		check_keys(reader, node, "'region'", "start|offset|origin count|size|shape");
	if (array->rank && (list_count(start) > 1 || list_count(count) > 1)) {
		region.rank = array->rank;
		memcpy(region.shape, array->shape, sizeof(region.shape));
	}
	read_region_extents(reader, start, region.rank, region.start);
	read_region_extents(reader, count, region.rank, region.extents);
	for (size_t i = 0; i < region.rank; i++) {
		if (region.start[i] > region.shape[i] ||
		    region.extents[i] > region.shape[i] - region.start[i])
			refuse(reader, node, "the region reaches past the buffer's extent of %zu",
			       region.shape[i]);
		if (!count)
			region.extents[i] = region.shape[i] - region.start[i];
		region.count *= region.extents[i];
	}
	return region;
}

/* Makes an array that covers the region cover the buffer, with each element at its index there. */
static void spread(struct reader *reader, const struct node *node,
		   const struct pending_expectation *pending, struct array *array)
{
	const struct region *region = &pending->region;
	const struct array packed = *array;
	size_t count = pending->buffer->array.count;

	if (packed.count == count)
		return;
	if (packed.count != region->count)
		refuse(reader, node, "%zu element%s given, but %s'%s' has %zu", packed.count,
		       packed.count == 1 ? " is" : "s are",
		       region->count == count ? "" : "the region of ", pending->buffer->name,
		       region->count);
	*array = (struct array){.type = packed.type, .count = count};
	allocate_array(reader, node, array);
	region_spread(region, &packed, array->data);
}

static void read_mask(struct reader *reader, const struct node *node,
		      const struct pending_expectation *pending, struct array *mask)
{
	if (node->kind != NODE_LIST)
		check_keys(reader, node, "'mask'", ARRAY_KEYS);
	mask->type = type_of(SCALAR_UCHAR, 1);
	read_array(reader, node, "mask", mask, pending->region.count);
	if (!mask->data)
		refuse(reader, node, "a mask needs contents, one of: " CONTENT_KEYS);
	if (mask->type->n_leaves != 1)
		refuse(reader, node, "a mask has one number for each element, so it cannot be %s",
		       mask->type->name);
	spread(reader, node, pending, mask);
}

/* @return how many elements the region and the mask leave to be checked. */
static size_t read_selection(struct reader *reader, const struct pending_expectation *pending)
{
	const struct node *node = map_get(pending->node, "mask");
	size_t count = pending->buffer->array.count, n_selected = 0;
	struct array mask = {0};
	bool *selected;

	if (node)
		read_mask(reader, node, pending, &mask);
	reader_spend(reader, pending->node, count);
	selected = xcalloc(count, sizeof(*selected));
	pending->expectation->selected = selected;
	for (size_t i = 0; i < pending->region.count; i++) {
		size_t at = region_index(&pending->region, i);

		selected[at] = !node || scalar_get(mask.type->leaves[0].scalar,
						   (char *)mask.data + at * mask.type->size) != 0;
		n_selected += selected[at];
	}
	if (!n_selected && !(reader->flags & LOAD_UNRECORDED))
		refuse(reader, node ? node : map_get(pending->node, "region"),
		       "the %s selects nothing to check", node ? "mask" : "region");
	return n_selected;
}

static double read_margin(struct reader *reader, const struct node *node)
{
	double margin = (double)read_number(reader, node, 0);

	if (!isfinite(margin) || margin < 0)
		refuse(reader, node, "a tolerance is finite and not negative, unlike %s",
		       describe(reader, node));
	return margin;
}

struct tolerance read_tolerance(struct reader *reader, const struct node *node)
{
	struct tolerance tolerance = {0};

	if (node)
		check_keys(reader, node, "'tolerance'",
			   "abs|atol rel|rtol ulp|ulps ulp_at_expected");
	tolerance.abs = read_margin(reader, map_get(node, "abs|atol"));
	tolerance.rel = read_margin(reader, map_get(node, "rel|rtol"));
	tolerance.ulp = read_size(reader, map_get(node, "ulp|ulps"), 0);
	tolerance.ulp_at_expected = read_bool(reader, map_get(node, "ulp_at_expected"));
	return tolerance;
}

static size_t read_length_buffer(struct reader *reader, const struct node *node)
{
	const struct array *array;
	size_t index;

	if (!node)
		return CLRIG_NONE;
	check_keys(reader, node, "'length'", "buffer");
	index = read_buffer_name(reader, map_need(reader, node, "buffer"));
	array = &reader->vector->buffers[index].array;
	if (!array->count || scalar_is_float(array->type->leaves[0].scalar))
		refuse(reader, node, "the length's buffer must start with an integer");
	return index;
}

static size_t read_record(struct reader *reader, const struct node *node)
{
	static const struct keyword orders[] = {{"any", true}, {"exact", false}, {NULL, 0}};
	const struct node *order = map_get(node, "order"),
			  *size = map_get(node, "record|record_size");
	bool any = order && read_keyword(reader, order, orders);
	size_t record = read_size(reader, size, any);

	if (size && !any)
		refuse(reader, size, "'record' goes with 'order: any'");
	if (size && !record)
		refuse(reader, size, "a record has at least one element");
	return record;
}

static void read_hash(struct reader *reader, const struct node *node,
		      struct expectation *expectation)
{
	const char *digits = read_text(reader, node);

	if (text_starts_with(digits, HASH_PREFIX))
		digits += strlen(HASH_PREFIX);
	if (strlen(digits) != HASH_DIGITS ||
	    strspn(digits, "0123456789abcdefABCDEF") != HASH_DIGITS)
		refuse(reader, node, "a hash is " HASH_PREFIX " and %d hexadecimal digits, not %s",
		       HASH_DIGITS, describe(reader, node));
	expectation->hash = text_format(HASH_PREFIX "%s", digits);
	for (char *at = expectation->hash; *at; at++)
		*at = (char)tolower((unsigned char)*at);
}

static void keep_values(struct reader *reader, const struct pending_expectation *pending,
			struct array *given)
{
	struct expectation *expectation = pending->expectation;
	struct array *values = &expectation->values;

	if (expectation->length_buffer == CLRIG_NONE) {
		spread(reader, pending->node, pending, given);
		/* Rows in the expectation give coordinates to a buffer that has no shape. */
		if (!values->rank)
			*values = *given;
	} else if (given->count > values->count) {
		refuse(reader, pending->node, "%zu elements are given, but '%s' holds only %zu",
		       given->count, pending->buffer->name, values->count);
	} else {
		values->count = given->count;
	}
	values->data = pool_take(&reader->pool, given->data);
}

static void read_values(struct reader *reader, void *context)
{
	const struct pending_expectation *pending = context;
	const struct node *node = pending->node, *hash = map_get(node, "hash");
	const struct vector_buffer *buffer = pending->buffer;
	struct array given = {.type = buffer->array.type};

	read_array(reader, node, buffer->name, &given,
		   map_get(node, "length") ? CLRIG_NONE : pending->region.count);
	if (given.type != buffer->array.type)
		refuse(reader, node, "'%s' has the type %s, not %s", buffer->name,
		       buffer->array.type->name, given.type->name);
	if (hash && given.count != buffer->array.count)
		refuse(reader, node, "'%s' has %zu elements, not %zu", buffer->name,
		       buffer->array.count, given.count);
	if (hash)
		read_hash(reader, hash, pending->expectation);
	else if (given.data)
		keep_values(reader, pending, &given);
	else if (reader->vector->model)
		refuse(reader, node,
		       "the values of '%s' are left to the model, which only clrig record and clrig stress run",
		       buffer->name);
	else
		refuse(reader, node,
		       "nothing is expected of '%s': give its values, or run clrig record",
		       buffer->name);
}

static void check_expectation_keys(struct reader *reader, const struct node *node)
{
	if (node->kind == NODE_LIST || node->kind == NODE_NULL)
		return;
	check_keys(reader, node, "an expectation", ARRAY_KEYS " hash tolerance " PARTIAL_KEYS);
	which_key(reader, node, CONTENT_KEYS " hash");
	which_key(reader, node, "length region");
	which_key(reader, node, "length mask");
	if (map_get(node, "hash"))
		which_key(reader, node, "hash tolerance " PARTIAL_KEYS);
}

/* Unlike the values that `record` writes, which are those of one example. */
static bool holds_for_each_draw(const struct node *node)
{
	const struct node *contents = node->kind == NODE_LIST ? node : map_get(node, "data|file");

	return map_get(node, "fill|range") || (contents && contents->is_drawn);
}

static void read_expectation(struct reader *reader, const struct node *name,
			     const struct node *node, size_t step)
{
	struct vector *vector = reader->vector;
	size_t index = read_buffer_name(reader, name), n_checked = 0;
	struct expectation *expectation = PUSH(vector->expectations, vector->n_expectations);
	struct pending_expectation pending = {
		.node = node, .buffer = &vector->buffers[index], .expectation = expectation};

	*expectation = (struct expectation){
		.buffer = index, .step = step, .values = pending.buffer->array, .line = name->line};
	expectation->values.data = NULL;
	check_expectation_keys(reader, node);
	if (map_get(node, "file"))
		expectation->file = xstrdup(read_path(reader, map_get(node, "file")));
	expectation->tolerance = read_tolerance(reader, map_get(node, "tolerance"));
	if (vector->model && !map_get(node, "tolerance|hash"))
		expectation->tolerance = pending.buffer->model_tolerance;
	expectation->record = read_record(reader, node);
	expectation->length_buffer = read_length_buffer(reader, map_get(node, "length"));
	if (expectation->length_buffer != CLRIG_NONE)
		expectation->values.rank = 0;
	pending.region = read_region(reader, map_get(node, "region"), &pending.buffer->array);
	if (map_get(node, "region"))
		expectation->region = pending.region;
	if (map_get(node, "region") || map_get(node, "mask"))
		n_checked = read_selection(reader, &pending);

	if (reader->choose) {
		if (!vector->model && holds_for_each_draw(node))
			read_values(reader, &pending);
		return;
	}
	/* Values that are about to be recorded may be missing, or left from another size. */
	if (reader->flags & LOAD_UNRECORDED) {
		reader_try(reader, read_values, &pending);
		return;
	}
	read_values(reader, &pending);
	if (!expectation->selected)
		n_checked = expectation->values.count;
	if (expectation->record && n_checked % expectation->record)
		refuse(reader, node, "%zu elements do not make whole records of %zu", n_checked,
		       expectation->record);
}

static void read_status(struct reader *reader, const struct node *node)
{
	struct vector *vector = reader->vector;

	if (node->kind == NODE_NULL && (reader->flags & LOAD_UNRECORDED))
		return;
	vector->status_line = node->line;
	if (node->kind != NODE_SCALAR || !isalpha((unsigned char)node->text[0]))
		vector->status = read_int(reader, node);
	else if (strcmp(node->text, "any_failure") == 0)
		vector->any_failure = true;
	else if (clrig_status_from_name(node->text, &vector->status) < 0)
		refuse(reader, node,
		       "there is no status %s: give a number, a name such as CL_INVALID_VALUE, or any_failure",
		       describe(reader, node));
}

void read_expect(struct reader *reader, const struct node *node, size_t step)
{
	const struct node *buffers = map_get(node, "buffers");
	size_t before = reader->vector->n_expectations;

	if (step == CLRIG_NONE)
		check_keys(reader, node, "'expect'", "status buffers");
	else
		check_keys(reader, node, "a step's 'expect'", "buffers");
	if (map_find(node, "status"))
		read_status(reader, map_find(node, "status"));
	if (buffers)
		check_map(reader, buffers, "'buffers'");
	for (size_t i = 0; buffers && i < node_count_pairs(buffers); i++)
		if (!is_note(node_key(buffers, i)))
			read_expectation(reader, node_key(buffers, i), node_value(buffers, i),
					 step);
	if (step != CLRIG_NONE && reader->vector->n_expectations == before &&
	    !(reader->flags & LOAD_UNRECORDED))
		refuse(reader, node, "this step's 'expect' checks nothing");
}
