/* A strided set of bytes: slices of rows. A plain range is one slice of one row. */
#ifndef CORE_SPAN_H
#define CORE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
	size_t start; /* an offset, or an address */
	size_t width; /* bytes in a row */
	size_t rows, slices;
	size_t row_pitch, slice_pitch;
};

struct span span_range(size_t start, size_t size);

/* base + count * size, or SIZE_MAX if that overflows. */
size_t span_add_product(size_t base, size_t count, size_t size);

bool span_is_empty(const struct span *span);

/* One past the last byte; SIZE_MAX if that overflows. */
size_t span_end(const struct span *span);

/* Rows are numbered through all slices, from 0 to rows * slices - 1. */
size_t span_row_start(const struct span *span, size_t row);

/* Whether they share a byte. The gaps between rows belong to neither. */
bool span_overlaps(const struct span *a, const struct span *b);

/* Copies between spans that differ only in start and pitches. */
void span_copy(char *to, const struct span *to_span, const char *from,
	       const struct span *from_span);

/* Repeats @p word over one row. */
void span_fill(char *row, size_t width, uint32_t word);

#endif
