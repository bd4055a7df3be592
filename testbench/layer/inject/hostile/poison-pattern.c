#include "config.h"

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

uint32_t poison_draw_for_read_poison(void)
{
	return poison_draw(HOSTILE_POISON_RANDOM) | READ_POISON_BIT;
}

bool poison_is_telling(uint32_t poison)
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
