/*
 * The contents of a vector's `random` buffers. A buffer is a row of numbers, one for each lane and
 * field, and nothing here puts a number outside the `min` and `max` that the vector gives it.
 */
#ifndef DRAWN_CONTENTS_H
#define DRAWN_CONTENTS_H

#include "testbench/vector/vector.h"
#include "util/rng.h"

/* 0 for a buffer that is not `random`. */
size_t contents_count(const struct vector_buffer *buffer);

enum scalar contents_get_scalar(const struct vector_buffer *buffer, size_t index);
struct value_range contents_get_interval(const struct vector_buffer *buffer, size_t index);
long double contents_get(const struct vector_buffer *buffer, size_t index);
uint64_t contents_get_bits(const struct vector_buffer *buffer, size_t index);

/* These take the nearest value that is allowed. */
void contents_set(struct vector_buffer *buffer, size_t index, long double value);
void contents_set_bits(struct vector_buffer *buffer, size_t index, uint64_t bits);

/*
 * Fills the buffer evenly or, unless @p evenly, in a style that favours edge values. With more
 * numbers, the first ones stay the same.
 */
void contents_draw(struct vector_buffer *buffer, struct rng *rng, bool evenly);

/* The bits of an edge value for number @p index. */
uint64_t contents_draw_edge(const struct vector_buffer *buffer, size_t index, struct rng *rng);

/* Fills the buffer from one of another size: from its start, or else from its end. */
void contents_crop(struct vector_buffer *buffer, const struct vector_buffer *from, bool from_end);

/* After any change: a call may pass one array for both inputs, which its model must see too. */
void contents_share_input(struct vector *vector);

#endif
