#include "config.h"

#include "testbench/layer/checks/used-bytes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void used_bytes_expect(struct used_bytes_list *list, uint64_t serial, int arg)
{
	*LAYER_PUSH(list->items, list->count) = (struct used_bytes){.serial = serial, .arg = arg};
}

const struct used_bytes *used_bytes_find(const struct used_bytes_list *list, uint64_t serial,
					 int arg)
{
	for (size_t i = list->count; i-- > 0;)
		if (list->items[i].serial == serial && list->items[i].arg == arg)
			return &list->items[i];
	return NULL;
}

const struct used_bytes *used_bytes_take(struct used_bytes_list *list,
					 const struct command *command, struct access *access)
{
	struct used_bytes *used =
		(struct used_bytes *)used_bytes_find(list, command->serial, access->arg);

	if (!used || used->has_ended)
		return NULL;
	used->has_ended = true;
	used->is_known = command->has_footprint;
	used->read = access->read;
	used->written = access->written;
	access->read = access->written = (struct byte_ranges){0};
	return used;
}

static void release(struct used_bytes *used)
{
	free(used->read.items);
	free(used->written.items);
}

void used_bytes_prune(struct used_bytes_list *list,
		      bool (*is_wanted)(const struct used_bytes *used, const void *context),
		      const void *context)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		if (!list->items[i].has_ended || is_wanted(&list->items[i], context))
			list->items[kept++] = list->items[i];
		else
			release(&list->items[i]);
	}
	list->count = kept;
}

void used_bytes_clear(struct used_bytes_list *list)
{
	while (list->count)
		release(&list->items[--list->count]);
	free(list->items);
	list->items = NULL;
}

static bool ranges_are_same(const struct byte_ranges *a, const struct byte_ranges *b)
{
	return a->count == b->count &&
	       (!a->count || memcmp(a->items, b->items, a->count * sizeof(*a->items)) == 0);
}

bool used_bytes_are_same(const struct used_bytes *a, const struct used_bytes *b)
{
	return a->is_known && b->is_known && ranges_are_same(&a->read, &b->read) &&
	       ranges_are_same(&a->written, &b->written);
}

size_t byte_ranges_meet(const struct byte_ranges *a, const struct byte_ranges *b)
{
	for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
		size_t start = MAX(a->items[i].start, b->items[k].start);

		if (start < MIN(a->items[i].end, b->items[k].end))
			return start;
		if (a->items[i].end < b->items[k].end)
			i++;
		else
			k++;
	}
	return SIZE_MAX;
}

/* The rows of a span rise, and do not overlap. */
size_t byte_ranges_meet_span(const struct byte_ranges *ranges, const struct span *span)
{
	for (size_t i = 0, row = 0; i < ranges->count && row < span->rows * span->slices;) {
		size_t row_start = span_row_start(span, row), row_end = row_start + span->width;
		size_t start = MAX(ranges->items[i].start, row_start);

		if (start < MIN(ranges->items[i].end, row_end))
			return start;
		if (ranges->items[i].end < row_end)
			i++;
		else
			row++;
	}
	return SIZE_MAX;
}
