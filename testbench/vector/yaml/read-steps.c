/* A job's steps, and the order that `after` puts them in. */
#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define STEP_KEYS "id after repeat swap expect"
#define LAUNCH_KEYS "kernel global local offset args"
#define MAX_PATTERN_SIZE 128

static void read_hex(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	const char *text = read_text(reader, node);
	unsigned char *bytes = pool_alloc(&reader->pool, strlen(text) / 2, 1);

	if (strncasecmp(text, "0x", 2) == 0)
		refuse(reader, node, "'bytes' are in memory order, not a number: drop the 0x");
	arg->kind = CLRIG_ARG_VALUE;
	arg->value = bytes;
	for (; *(text += strspn(text, " \n")); text += 2) {
		if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1]))
			refuse(reader, node, "%s is not pairs of hexadecimal digits",
			       describe(reader, node));
		bytes[arg->size++] =
			(unsigned char)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
	}
	if (!arg->size)
		refuse(reader, node, "'bytes' is empty");
}

static void read_local(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	arg->kind = CLRIG_ARG_LOCAL;
	if (node->kind != NODE_MAP) {
		arg->size = read_size(reader, node, 0);
		return;
	}
	check_keys(reader, node, "'local'", "type count");
	arg->size = multiply(read_type(reader, map_need(reader, node, "type"))->size,
			     read_size(reader, map_need(reader, node, "count"), 0));
}

static void read_sampler(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	const struct node *addressing = map_get(node, "addressing"),
			  *filter = map_get(node, "filter");

	check_keys(reader, node, "'sampler'", "normalized addressing filter");
	arg->kind = CLRIG_ARG_SAMPLER;
	arg->sampler.normalized = read_bool(reader, map_get(node, "normalized"));
	arg->sampler.addressing = addressing ? read_keyword(reader, addressing, keywords_addressing)
					     : CL_ADDRESS_NONE;
	arg->sampler.filter =
		filter ? read_keyword(reader, filter, keywords_filter) : CL_FILTER_NEAREST;
}

static void read_pointer(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	const struct array *array;

	check_keys(reader, node, "an argument", "buffer offset");
	arg->kind = CLRIG_ARG_BUFFER;
	arg->buffer = read_buffer_name(reader, map_need(reader, node, "buffer"));
	array = &reader->vector->buffers[arg->buffer].array;
	arg->offset = read_byte_count(reader, map_get(node, "offset"), array->type, 0);
	if (arg->offset &&
	    clrig_job_get_buffer(reader->vector->job, arg->buffer)->kind != CLRIG_BUFFER_SVM)
		refuse(reader, node, "only a pointer into an SVM buffer has an offset; use a view");
	if (arg->offset > array_bytes(array))
		refuse(reader, node, "the offset is past the buffer's end");
}

static void read_bare_name(struct reader *reader, const struct node *node, struct clrig_arg *arg)
{
	double number;

	if (!json_object_get(reader->buffer_names, node->text) &&
	    !scalar_parse(SCALAR_DOUBLE, node->text, &number))
		refuse(reader, node, "a number needs its type, as in {int: %s} or {float: %s}",
		       node->text, node->text);
	arg->kind = CLRIG_ARG_BUFFER;
	arg->buffer = read_buffer_name(reader, node);
}

static const struct type *read_typed(struct reader *reader, const struct node *key,
				     const struct node *node, struct clrig_arg *arg)
{
	const struct type *type;
	void *value;

	if (strchr(key->text, ':'))
		refuse(reader, key, "put a space after the colon in %s", describe(reader, key));
	type = read_type(reader, key);
	value = pool_alloc(&reader->pool, 1, type->size);
	read_element(reader, node, type, value);
	arg->kind = CLRIG_ARG_VALUE;
	arg->value = value;
	arg->size = type->size;
	return type;
}

/* @return the index of a mapping's one key that is not a note. */
static size_t find_only_key(struct reader *reader, const struct node *node)
{
	size_t index = 0, count = 0;

	for (size_t i = 0; node->kind == NODE_MAP && i < node_count_pairs(node); i++) {
		if (!is_note(node_key(node, i))) {
			index = i;
			count++;
		}
	}
	if (count != 1)
		refuse(reader, node,
		       "an argument is a buffer's name, null, or one pair such as {int: 4}");
	return index;
}

/* @return the type of a {TYPE: value}, else NULL. */
static const struct type *read_arg(struct reader *reader, const struct node *node,
				   struct clrig_arg *arg)
{
	if (node->kind == NODE_NULL) {
		arg->kind = CLRIG_ARG_NULL;
	} else if (node->kind == NODE_SCALAR) {
		read_bare_name(reader, node, arg);
	} else if (map_find(node, "buffer")) {
		read_pointer(reader, node, arg);
	} else {
		size_t index = find_only_key(reader, node);
		const struct node *key = node_key(node, index), *value = node_value(node, index);

		if (strcmp(key->text, "bytes") == 0)
			read_hex(reader, value, arg);
		else if (strcmp(key->text, "local") == 0)
			read_local(reader, value, arg);
		else if (strcmp(key->text, "sampler") == 0)
			read_sampler(reader, value, arg);
		else
			return read_typed(reader, key, value, arg);
	}
	return NULL;
}

/* A step as the file lists it. */
struct listed {
	const struct node *node;
	size_t *after; /* indices in the file's order */
	size_t n_after;
	size_t n_met; /* how many of those are known to be in the job */
	size_t index; /* in the job, or CLRIG_NONE */
};

static void read_launch_extents(struct reader *reader, const struct node *step, const char *key,
				unsigned int dimensions, size_t extents[3])
{
	const struct node *node = map_get(step, key);

	if (node && read_extents(reader, node, extents, 3) != dimensions)
		refuse(reader, node, "'%s' must have as many extents as 'global', which has %u",
		       key, dimensions);
}

static void read_launch(struct reader *reader, const struct node *node, struct clrig_launch *launch,
			struct vector_step *entry)
{
	const struct node *list = map_get(node, "args");
	struct clrig_arg *args = pool_alloc(&reader->pool, list_count(list), sizeof(*args));

	launch->kernel = read_text(reader, map_need(reader, node, "kernel"));
	launch->dimensions = (unsigned int)read_extents(reader, map_need(reader, node, "global"),
							launch->global, 3);
	read_launch_extents(reader, node, "local", launch->dimensions, launch->local);
	read_launch_extents(reader, node, "offset", launch->dimensions, launch->offset);
	launch->args = args;
	launch->n_args = list_count(list);
	entry->arg_types = xcalloc(launch->n_args, sizeof(*entry->arg_types));
	for (size_t i = 0; i < launch->n_args; i++)
		entry->arg_types[i] = read_arg(reader, list_item(list, i), &args[i]);
}

/* Where a copy or a fill starts, and the bytes from there to the buffer's end. */
struct place {
	size_t buffer, offset, room;
	const struct type *type;
};

static struct place read_place(struct reader *reader, const struct node *name,
			       const struct node *offset)
{
	struct place place = {.buffer = read_buffer_name(reader, name)};
	const struct array *array = &reader->vector->buffers[place.buffer].array;

	if (clrig_job_get_buffer(reader->vector->job, place.buffer)->kind == CLRIG_BUFFER_IMAGE)
		refuse(reader, name, "an image can be neither copied nor filled");
	place.type = array->type;
	place.offset = read_byte_count(reader, offset, array->type, 0);
	if (place.offset > array_bytes(array))
		refuse(reader, offset, "the offset is past the end of '%s'", name->text);
	place.room = array_bytes(array) - place.offset;
	return place;
}

static void read_copy(struct reader *reader, const struct node *node, struct clrig_copy *copy)
{
	const struct node *count = map_get(node, "count");
	struct place from, to;

	check_keys(reader, node, "'copy'",
		   "from|src to|dst from_offset|src_offset to_offset|dst_offset count");
	from = read_place(reader, map_need(reader, node, "from|src"),
			  map_get(node, "from_offset|src_offset"));
	to = read_place(reader, map_need(reader, node, "to|dst"),
			map_get(node, "to_offset|dst_offset"));
	if (!count && from.room != to.room)
		refuse(reader, node, "copying %zu bytes to a place of %zu needs a 'count'",
		       from.room, to.room);
	*copy = (struct clrig_copy){from.buffer, to.buffer, from.offset, to.offset,
				    read_byte_count(reader, count, from.type, from.room)};
	if (copy->size > from.room || copy->size > to.room)
		refuse(reader, node, "the copy reaches past a buffer's end");
}

/* OpenCL fills with a power of two of bytes, which an odd struct has only if it repeats itself. */
static size_t fit_pattern(const char *pattern, size_t size)
{
	for (size_t period = MAX_PATTERN_SIZE; period; period /= 2)
		if (size % period == 0 && memcmp(pattern, pattern + period, size - period) == 0)
			return period;
	return 0;
}

static struct clrig_arg read_pattern(struct reader *reader, const struct node *node,
				     const struct type *type)
{
	struct clrig_arg pattern = {0};
	void *value;

	if (strcmp(which_key(reader, node, "value pattern"), "pattern") == 0) {
		read_arg(reader, map_get(node, "pattern"), &pattern);
		if (pattern.kind != CLRIG_ARG_VALUE)
			refuse(reader, node, "'pattern' is {TYPE: value} or {bytes: HEX}");
		return pattern;
	}
	value = pool_alloc(&reader->pool, 1, type->size);
	read_element(reader, map_need(reader, node, "value"), type, value);
	return (struct clrig_arg){.value = value, .size = type->size};
}

static void read_fill_step(struct reader *reader, const struct node *node, struct clrig_fill *fill)
{
	struct clrig_arg pattern;
	struct place place;

	check_keys(reader, node, "'fill'", "buffer value pattern offset count");
	place = read_place(reader, map_need(reader, node, "buffer"), map_get(node, "offset"));
	pattern = read_pattern(reader, node, place.type);
	fill->buffer = place.buffer;
	fill->offset = place.offset;
	fill->size = read_byte_count(reader, map_get(node, "count"), place.type, place.room);
	fill->pattern = pattern.value;
	fill->pattern_size = fit_pattern(pattern.value, pattern.size);
	if (!fill->pattern_size)
		refuse(reader, node, "OpenCL fills with 1, 2, 4, ... %d bytes, not %zu",
		       MAX_PATTERN_SIZE, pattern.size);
	if (fill->size > place.room)
		refuse(reader, node, "the fill reaches past the buffer's end");
	if (fill->offset % fill->pattern_size || fill->size % fill->pattern_size)
		refuse(reader, node, "a fill must start and end at a multiple of its %zu bytes",
		       fill->pattern_size);
}

static void read_action(struct reader *reader, const struct node *node, struct clrig_step *step,
			struct vector_step *entry)
{
	const char *action = which_key(reader, node, "kernel copy fill");

	if (strcmp(action, "kernel") == 0) {
		read_launch(reader, node, &step->launch, entry);
	} else if (strcmp(action, "copy") == 0) {
		check_keys(reader, node, "a copy step", "copy " STEP_KEYS);
		step->kind = CLRIG_STEP_COPY;
		read_copy(reader, map_get(node, action), &step->copy);
	} else if (strcmp(action, "fill") == 0) {
		check_keys(reader, node, "a fill step", "fill " STEP_KEYS);
		step->kind = CLRIG_STEP_FILL;
		read_fill_step(reader, map_get(node, action), &step->fill);
	} else {
		refuse(reader, node, "a step needs one of: kernel copy fill");
	}
}

static void read_rounds(struct reader *reader, const struct node *node, struct clrig_step *step)
{
	const struct vector_buffer *buffers = reader->vector->buffers;
	const struct node *swap = map_get(node, "swap");

	step->repeat = read_size(reader, map_get(node, "repeat"), 1);
	if (!step->repeat)
		refuse(reader, map_get(node, "repeat"), "'repeat' must be at least 1");
	if (!swap)
		return;
	if (list_count(swap) != 2)
		refuse(reader, swap, "'swap' must list two buffers");
	step->swaps = true;
	step->swap[0] = read_buffer_name(reader, list_item(swap, 0));
	step->swap[1] = read_buffer_name(reader, list_item(swap, 1));
	if (step->swap[0] == step->swap[1])
		refuse(reader, swap, "a buffer cannot swap with itself");
	if (array_bytes(&buffers[step->swap[0]].array) !=
	    array_bytes(&buffers[step->swap[1]].array))
		refuse(reader, swap, "only buffers of equal size can swap");
}

static void add_step(struct reader *reader, struct listed *all, size_t position)
{
	struct vector *vector = reader->vector;
	struct listed *listed = &all[position];
	const struct node *node = listed->node, *id = map_get(node, "id");
	struct vector_step *entry = PUSH(vector->steps, vector->n_steps);
	size_t *after = pool_alloc(&reader->pool, listed->n_after, sizeof(*after));
	struct clrig_step step = {.after = after, .n_after = listed->n_after};

	listed->index = vector->n_steps - 1;
	entry->id = id ? xstrdup(id->text) : NULL;
	entry->position = position + 1;
	entry->line = node->line;
	for (size_t i = 0; i < listed->n_after; i++)
		after[i] = all[listed->after[i]].index;
	read_action(reader, node, &step, entry);
	read_rounds(reader, node, &step);
	check_job_status(reader, node, clrig_job_add_step(vector->job, &step));
	if (map_get(node, "expect"))
		read_expect(reader, map_get(node, "expect"), listed->index);
}

static void read_id(struct reader *reader, const struct node *node, size_t position)
{
	const struct node *id = map_get(node, "id");

	check_keys(reader, node, "a step", LAUNCH_KEYS " copy fill " STEP_KEYS);
	if (!id)
		return;
	if (json_object_get(reader->step_ids, read_text(reader, id)))
		refuse(reader, id, "two steps have the id '%s'", id->text);
	name_add(reader->step_ids, id->text, position);
}

static void read_after(struct reader *reader, struct listed *step, size_t position)
{
	const struct node *after = map_get(step->node, "after");

	if (!after && map_find(step->node, "after"))
		refuse(reader, step->node, "'after' has no value; [] waits for nothing");
	step->n_after = after ? list_count(after) : position > 0;
	step->after = pool_alloc(&reader->pool, step->n_after, sizeof(*step->after));
	for (size_t i = 0; i < step->n_after; i++)
		step->after[i] = after ? name_find(reader, reader->step_ids, list_item(after, i),
						   "step with the id")
				       : position - 1;
}

static bool is_ready(const struct listed *all, struct listed *step)
{
	while (step->n_met < step->n_after && all[step->after[step->n_met]].index != CLRIG_NONE)
		step->n_met++;
	return step->index == CLRIG_NONE && step->n_met == step->n_after;
}

/* Every waiting step waits for another, so following them for long enough ends up in a cycle. */
static _Noreturn void refuse_cycle(struct reader *reader, const struct listed *all, size_t count,
				   size_t position)
{
	const struct listed *step = &all[position];

	for (size_t i = 0; i < count; i++)
		step = &all[step->after[step->n_met]];
	refuse(reader, step->node,
	       "'after' makes a cycle: this step waits for step %zu, and so for itself",
	       step->after[step->n_met] + 1);
}

/* Always takes the first step that can go, which keeps the file's order wherever `after` allows. */
static void add_in_order(struct reader *reader, struct listed *all, size_t count)
{
	for (size_t first = 0; first < count;) {
		size_t next = first;

		while (next < count && !is_ready(all, &all[next]))
			next++;
		if (next == count)
			refuse_cycle(reader, all, count, first);
		add_step(reader, all, next);
		while (first < count && all[first].index != CLRIG_NONE)
			first++;
	}
}

void read_steps(struct reader *reader, const struct node *node)
{
	size_t count = list_count(node);
	struct listed *all;

	if (count < 1 || count > LIMIT_STEPS)
		refuse(reader, node, "a job has 1 to %d steps, not %zu", LIMIT_STEPS, count);
	all = pool_alloc(&reader->pool, count, sizeof(*all));
	for (size_t i = 0; i < count; i++) {
		all[i] = (struct listed){.node = list_item(node, i), .index = CLRIG_NONE};
		read_id(reader, all[i].node, i);
	}
	for (size_t i = 0; i < count; i++)
		read_after(reader, &all[i], i);
	add_in_order(reader, all, count);
}
