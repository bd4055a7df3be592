#include "config.h"

#include "testbench/commands/stress/drawn/contents.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SMALL 8
#define FEW 3
/* Floats stay within 2^-20 of their range's scale, since devices may flush tiny ones to zero. */
#define FLOAT_SCALES 20

enum style {
	STYLE_EVEN,
	STYLE_HALF_EDGES,
	STYLE_RARE_EDGES,
	STYLE_SMALL,	  /* whole numbers near 0 */
	STYLE_MAGNITUDES, /* each about as likely */
	STYLE_FEW,	  /* values, and so many ties */
	STYLE_CONSTANT,
	STYLE_RISING,
	STYLE_FALLING,
};

static const enum style styles[] = {
	STYLE_EVEN,	  STYLE_EVEN,	    STYLE_EVEN,	      STYLE_EVEN,
	STYLE_EVEN,	  STYLE_EVEN,	    STYLE_HALF_EDGES, STYLE_HALF_EDGES,
	STYLE_RARE_EDGES, STYLE_MAGNITUDES, STYLE_MAGNITUDES, STYLE_SMALL,
	STYLE_FEW,	  STYLE_CONSTANT,   STYLE_RISING,     STYLE_FALLING,
};

size_t contents_count(const struct vector_buffer *buffer)
{
	return buffer->random ? buffer->array.count * buffer->array.type->n_leaves : 0;
}

enum scalar contents_get_scalar(const struct vector_buffer *buffer, size_t index)
{
	return buffer->array.type->leaves[index % buffer->array.type->n_leaves].scalar;
}

struct value_range contents_get_interval(const struct vector_buffer *buffer, size_t index)
{
	return buffer->random[index % buffer->array.type->n_leaves];
}

static char *locate(const struct vector_buffer *buffer, size_t index)
{
	const struct type *type = buffer->array.type;

	return (char *)buffer->array.data + index / type->n_leaves * type->size +
	       type->leaves[index % type->n_leaves].offset;
}

long double contents_get(const struct vector_buffer *buffer, size_t index)
{
	return scalar_get(contents_get_scalar(buffer, index), locate(buffer, index));
}

uint64_t contents_get_bits(const struct vector_buffer *buffer, size_t index)
{
	uint64_t bits = 0;

	memcpy(&bits, locate(buffer, index), scalar_size(contents_get_scalar(buffer, index)));
	return bits;
}

/* NaN becomes the least. */
static long double clamp(struct value_range interval, long double value)
{
	return value > interval.max ? interval.max : value >= interval.min ? value : interval.min;
}

void contents_set(struct vector_buffer *buffer, size_t index, long double value)
{
	scalar_set(contents_get_scalar(buffer, index), locate(buffer, index),
		   clamp(contents_get_interval(buffer, index), value));
}

void contents_set_bits(struct vector_buffer *buffer, size_t index, uint64_t bits)
{
	contents_set(buffer, index, scalar_get(contents_get_scalar(buffer, index), &bits));
}

/* What one leaf of the type may hold, in the form that is quickest to draw from. */
struct lane {
	enum scalar scalar;
	bool is_float;
	struct value_range interval;
	double min, width;     /* of a float */
	uint64_t first, count; /* of an integer; a count of 0 stands for 2^64 */
	uint64_t few[FEW];
};

static uint64_t to_bits(const struct lane *lane, long double value)
{
	uint64_t bits = 0;

	scalar_set(lane->scalar, &bits, clamp(lane->interval, value));
	return bits;
}

static struct lane make_lane(const struct vector_buffer *buffer, size_t index)
{
	struct value_range interval = contents_get_interval(buffer, index);
	struct lane lane = {.scalar = contents_get_scalar(buffer, index),
			    .interval = interval,
			    .min = (double)interval.min,
			    .width = (double)(interval.max - interval.min)};

	lane.is_float = scalar_is_float(lane.scalar);
	if (!lane.is_float) {
		lane.first = to_bits(&lane, interval.min);
		lane.count = (uint64_t)(interval.max - interval.min) + 1;
	}
	return lane;
}

/* The value at @p share / 2^64 of the way from the least to the greatest. */
static uint64_t at_share(const struct lane *lane, uint64_t share)
{
	if (!lane->is_float)
		return lane->first +
		       (lane->count ? (uint64_t)((unsigned __int128)share * lane->count >> 64)
				    : share);

	double value = lane->min + (double)(int64_t)(share >> 11) * 0x1p-53 * lane->width;
	uint64_t bits = 0;

	if (lane->scalar != SCALAR_FLOAT)
		return to_bits(lane, value);
	memcpy(&bits, &(float){(float)value}, sizeof(float));
	return bits;
}

static uint64_t draw_edge(const struct lane *lane, struct rng *rng)
{
	long double min = lane->interval.min, max = lane->interval.max;
	long double step = lane->is_float ? lane->width / 1024 : 1;
	long double power =
		lane->is_float ? 0.5
			       : (long double)(UINT64_C(1)
					       << rng_below(rng, 8 * scalar_size(lane->scalar)));
	const long double edges[] = {min, max,	 min,	 max,	    0,		0,	   1,
				     -1,  power, -power, power - 1, min + step, max - step};

	return to_bits(lane, edges[rng_below(rng, ARRAY_SIZE(edges))]);
}

static uint64_t draw_magnitude(const struct lane *lane, struct rng *rng)
{
	uint64_t bits = at_share(lane, rng_next(rng));
	long double near = clamp(lane->interval, 0), value = scalar_get(lane->scalar, &bits);
	unsigned int scales = lane->is_float
				      ? FLOAT_SCALES
				      : 64 - (unsigned int)__builtin_clzll((lane->count - 1) | 1);

	return to_bits(lane, near + (value - near) /
					     (long double)(UINT64_C(1) << rng_below(rng, scales)));
}

static uint64_t draw_number(const struct lane *lane, enum style style, struct rng *rng,
			    uint64_t share)
{
	switch (style) {
	case STYLE_HALF_EDGES:
	case STYLE_RARE_EDGES:
		if (rng_below(rng, style == STYLE_HALF_EDGES ? 2 : 32) == 0)
			return draw_edge(lane, rng);
		break;
	case STYLE_SMALL:
		return to_bits(lane, clamp(lane->interval, 0) + (int)rng_below(rng, 2 * SMALL + 1) -
					     SMALL);
	case STYLE_MAGNITUDES:
		return draw_magnitude(lane, rng);
	case STYLE_FEW:
		return lane->few[rng_below(rng, FEW)];
	case STYLE_CONSTANT:
		return lane->few[0];
	case STYLE_RISING:
		return at_share(lane, share);
	case STYLE_FALLING:
		return at_share(lane, ~share);
	case STYLE_EVEN:
		break;
	}
	return at_share(lane, rng_next(rng));
}

void contents_draw(struct vector_buffer *buffer, struct rng *rng, bool evenly)
{
	const struct type *type = buffer->array.type;
	enum style style = evenly ? STYLE_EVEN : styles[rng_below(rng, ARRAY_SIZE(styles))];
	uint64_t stride = UINT64_MAX / MAX(buffer->array.count, 1);

	for (size_t leaf = 0; leaf < type->n_leaves; leaf++) {
		struct rng own = {rng_next(rng)};
		struct lane lane = make_lane(buffer, leaf);
		size_t size = scalar_size(lane.scalar);
		char *at = locate(buffer, leaf);

		for (size_t i = 0; i < FEW; i++)
			lane.few[i] = i + 1 < FEW ? draw_edge(&lane, &own)
						  : at_share(&lane, rng_next(&own));
		for (size_t i = 0; i < buffer->array.count; i++, at += type->size) {
			uint64_t bits = draw_number(&lane, style, &own, i * stride);

			if (size == sizeof(uint32_t)) /* spares most types a call */
				memcpy(at, &bits, sizeof(uint32_t));
			else
				memcpy(at, &bits, size);
		}
	}
}

uint64_t contents_draw_edge(const struct vector_buffer *buffer, size_t index, struct rng *rng)
{
	struct lane lane = make_lane(buffer, index);

	return draw_edge(&lane, rng);
}

/* Along an extent that has grown, the old one repeats. */
static size_t find_origin(const struct array *to, const struct array *from, size_t element,
			  bool from_end)
{
	bool is_flat = !to->rank || to->rank != from->rank;
	size_t origin = 0, stride = 1;

	for (size_t i = is_flat ? 1 : to->rank; i-- > 0;) {
		size_t extent = is_flat ? to->count : to->shape[i];
		size_t old = is_flat ? from->count : from->shape[i];

		origin += (element % extent + (from_end && old > extent ? old - extent : 0)) % old *
			  stride;
		element /= extent;
		stride *= old;
	}
	return origin;
}

void contents_crop(struct vector_buffer *buffer, const struct vector_buffer *from, bool from_end)
{
	size_t leaves = buffer->array.type->n_leaves, old_leaves = from->array.type->n_leaves;

	for (size_t i = 0; i < contents_count(buffer); i++) {
		long double value = 0;

		if (contents_count(from))
			value = contents_get(from, find_origin(&buffer->array, &from->array,
							       i / leaves, from_end) *
								   old_leaves +
							   i % leaves % old_leaves);
		contents_set(buffer, i, value);
	}
}

void contents_share_input(struct vector *vector)
{
	if (vector->call && vector->call->same_input)
		memcpy(vector->buffers[CALL_INPUT2].array.data,
		       vector->buffers[CALL_INPUT1].array.data,
		       array_bytes(&vector->buffers[CALL_INPUT1].array));
}
