#include "config.h"

#include "testbench/layer/inject/hostile/poison.h"

#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/memory/checksum.h"

#include <string.h>

/* Fresh memory can be read back legally, so its poison must never be taken for a read poison's. */
#define READ_POISON_BIT 0x20000000U

uint32_t poison_draw(enum hostile_poison kind)
{
	uint64_t bits = rng_next(&hostile.poison_rng);

	if (kind == HOSTILE_POISON_VARIED)
		kind = HOSTILE_POISON_ZEROS + (bits >> 32) % (HOSTILE_POISON_COUNT - 1);
	if (kind == HOSTILE_POISON_ZEROS)
		return 0;
	if (kind == HOSTILE_POISON_ONES)
		return UINT32_MAX;
	/* Positive, and with no zero byte. */
	return ((uint32_t)bits & 0x3fffffffU & ~READ_POISON_BIT) | 0x41010101U;
}

uint32_t poison_draw_for_read(void)
{
	return poison_draw(HOSTILE_POISON_RANDOM) | READ_POISON_BIT;
}

bool poison_is_recognisable(uint32_t poison)
{
	return poison && poison != UINT32_MAX;
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

void poison_fill(const struct span *span, uint32_t poison)
{
	for (size_t row = 0; row < span->rows * span->slices; row++)
		span_fill(host_address(span_row_start(span, row)), span->width, poison);
}

bool poison_is_intact(const struct span *span, uint32_t poison)
{
	size_t head = smaller(sizeof(poison), span->width);

	for (size_t row = 0; row < span->rows * span->slices; row++) {
		const char *start = host_address(span_row_start(span, row));

		if (memcmp(start, &poison, head) != 0 ||
		    memcmp(start, start + head, span->width - head) != 0)
			return false;
	}
	return true;
}

bool poison_is_in(const struct span *span, uint32_t poison)
{
	for (size_t row = 0; row < span->rows * span->slices; row++)
		if (memmem(host_address(span_row_start(span, row)), span->width, &poison,
			   sizeof(poison)))
			return true;
	return false;
}

/*
 * Poison that stood where the host had no business to look, and then turns up in a caller's array.
 */

#define MAX_ORIGINS 64

/* The latest. */
static struct poison_origin origins[MAX_ORIGINS];
static size_t n_origins, n_checked;

void poison_origin_add(const struct poison_origin *origin)
{
	for (size_t i = 0; i < n_origins && i < MAX_ORIGINS; i++) {
		if (origins[i].poison == origin->poison) {
			origins[i] = *origin;
			return;
		}
	}
	origins[n_origins++ % MAX_ORIGINS] = *origin;
}

/* Two equal words in a row, or a whole array, are beyond chance. */
static bool is_poisoned_at(const struct caller_array *array, size_t offset, uint32_t poison)
{
	size_t size = array->size < 2 * sizeof(poison) ? array->size : 2 * sizeof(poison);
	struct span span = span_range((uintptr_t)array->start, size);

	span.start += offset < array->size - size ? offset : array->size - size;
	return poison_is_intact(&span, poison);
}

void poison_origin_check(const struct caller_array *array)
{
	if (!array->writable || array->size < sizeof(uint32_t))
		return;
	if (n_origins - n_checked > MAX_ORIGINS)
		violation_unchecked(
			"whether poison reached the caller from any but the last 64 non-blocking reads of a call");
	n_checked = n_origins;
	for (size_t i = 0; i < n_origins && i < MAX_ORIGINS; i++) {
		const struct poison_origin *origin = &origins[i];
		struct violation violation = {.rule = origin->rule, .sides = {origin->command}};

		if (is_poisoned_at(array, 0, origin->poison) ||
		    is_poisoned_at(array, array->size, origin->poison))
			violation_report(&violation, "%s was copied from %s %s %s", array->name,
					 origin->before_name, origin->command.label,
					 origin->after_name);
	}
}
