#include "config.h"

#include "testbench/layer/core/span.h"

#include <stdint.h>
#include <string.h>

struct span span_range(size_t start, size_t size)
{
	return (struct span){start, size, 1, 1, size, size};
}

bool span_is_empty(const struct span *span)
{
	return !span->width || !span->rows || !span->slices;
}

size_t span_add_product(size_t base, size_t count, size_t size)
{
	size_t result;

	if (__builtin_mul_overflow(count, size, &result) ||
	    __builtin_add_overflow(base, result, &result))
		return SIZE_MAX;
	return result;
}

size_t span_end(const struct span *span)
{
	size_t end = span->start;

	if (span_is_empty(span))
		return end;
	end = span_add_product(end, span->slices - 1, span->slice_pitch);
	end = span_add_product(end, span->rows - 1, span->row_pitch);
	return span_add_product(end, 1, span->width);
}

size_t span_row_start(const struct span *span, size_t row)
{
	return span->start + row / span->rows * span->slice_pitch +
	       row % span->rows * span->row_pitch;
}

/* The first of some evenly spaced pieces that ends after @p position, given the first one's end. */
static size_t first_ending_after(size_t position, size_t first_end, size_t pitch)
{
	if (position < first_end)
		return 0;
	return pitch ? (position - first_end) / pitch + 1 : SIZE_MAX;
}

/* Whether the span has a byte from @p start up to @p end. */
static bool meets_range(const struct span *span, size_t start, size_t end)
{
	struct span slice = *span;

	slice.slices = 1;
	for (size_t z = first_ending_after(start, span_end(&slice), span->slice_pitch);
	     z < span->slices; z++) {
		size_t base = span_add_product(span->start, z, span->slice_pitch);
		size_t y = first_ending_after(start, span_add_product(base, 1, span->width),
					      span->row_pitch);

		if (base >= end)
			break;
		if (y < span->rows && span_add_product(base, y, span->row_pitch) < end)
			return true;
	}
	return false;
}

static size_t count_rows(const struct span *span)
{
	return span_add_product(0, span->rows, span->slices);
}

bool span_overlaps(const struct span *a, const struct span *b)
{
	const struct span *few = count_rows(a) <= count_rows(b) ? a : b;
	const struct span *many = few == a ? b : a;

	if (span_is_empty(a) || span_is_empty(b) || span_end(a) <= b->start ||
	    span_end(b) <= a->start)
		return false;
	for (size_t row = 0, rows = count_rows(few); row < rows; row++) {
		size_t start = span_row_start(few, row);

		if (meets_range(many, start, span_add_product(start, 1, few->width)))
			return true;
	}
	return false;
}

void span_copy(char *to, const struct span *to_span, const char *from, const struct span *from_span)
{
	for (size_t row = 0, rows = count_rows(to_span); row < rows; row++)
		memmove(to + span_row_start(to_span, row), from + span_row_start(from_span, row),
			to_span->width);
}

void span_fill(char *row, size_t width, uint32_t word)
{
	memcpy(row, &word, width < sizeof(word) ? width : sizeof(word));
	for (size_t done = sizeof(word); done < width; done *= 2)
		memcpy(row + done, row, done < width - done ? done : width - done);
}
