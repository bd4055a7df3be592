/* The conversions are those of "Conversion Rules" in the OpenCL C specification. */
#include "config.h"

#include "testbench/sim/runtime/pixel.h"

#include "testbench/sim/runtime/number.h"

#include <CL/cl.h>
#include <math.h>
#include <string.h>

enum {
	RED = 1 << 0,
	GREEN = 1 << 1,
	BLUE = 1 << 2,
	ALPHA = 1 << 3,
};

struct pixel_order {
	uint32_t code;
	unsigned int count;
	uint8_t gives[4]; /* the channels of the colour that each stored channel gives */
};

static const struct pixel_order orders[] = {
	{CL_RGBA, 4, {RED, GREEN, BLUE, ALPHA}},
	{CL_BGRA, 4, {BLUE, GREEN, RED, ALPHA}},
	{CL_ARGB, 4, {ALPHA, RED, GREEN, BLUE}},
	{CL_ABGR, 4, {ALPHA, BLUE, GREEN, RED}},
	{CL_R, 1, {RED}},
	{CL_A, 1, {ALPHA}},
	{CL_RG, 2, {RED, GREEN}},
	{CL_RA, 2, {RED, ALPHA}},
	{CL_DEPTH, 1, {RED}},
	{CL_LUMINANCE, 1, {RED | GREEN | BLUE}},
	{CL_INTENSITY, 1, {RED | GREEN | BLUE | ALPHA}},
};

struct pixel_type {
	uint32_t code;
	enum abi_number number;
	unsigned int size;
	bool is_normalised;
};

static const struct pixel_type types[] = {
	{CL_FLOAT, NUMBER_FLOAT, 4, false},
	{CL_HALF_FLOAT, NUMBER_FLOAT, 2, false},
	{CL_UNORM_INT8, NUMBER_UNSIGNED, 1, true},
	{CL_UNORM_INT16, NUMBER_UNSIGNED, 2, true},
	{CL_SNORM_INT8, NUMBER_SIGNED, 1, true},
	{CL_SNORM_INT16, NUMBER_SIGNED, 2, true},
	{CL_UNSIGNED_INT8, NUMBER_UNSIGNED, 1, false},
	{CL_UNSIGNED_INT16, NUMBER_UNSIGNED, 2, false},
	{CL_UNSIGNED_INT32, NUMBER_UNSIGNED, 4, false},
	{CL_SIGNED_INT8, NUMBER_SIGNED, 1, false},
	{CL_SIGNED_INT16, NUMBER_SIGNED, 2, false},
	{CL_SIGNED_INT32, NUMBER_SIGNED, 4, false},
};

bool pixel_find_format(const struct sim_image *image, struct pixel_format *format)
{
	*format = (struct pixel_format){0};
	for (size_t i = 0; !format->order && i < sizeof(orders) / sizeof(*orders); i++)
		if (orders[i].code == image->channel_order)
			format->order = &orders[i];
	for (size_t i = 0; !format->type && i < sizeof(types) / sizeof(*types); i++)
		if (types[i].code == image->channel_type)
			format->type = &types[i];
	if (!format->order || !format->type)
		return false;
	format->size = format->order->count * format->type->size;
	format->is_integer = format->type->number != NUMBER_FLOAT && !format->type->is_normalised;
	return true;
}

/* It is also what a pixel has in the channels that are not stored. */
struct colour pixel_get_border(const struct pixel_format *format)
{
	struct colour colour = {.channels = {0, 0, 0, 1}};

	for (unsigned int i = 0; i < format->order->count; i++)
		if (format->order->gives[i] & ALPHA)
			colour.channels[3] = 0;
	return colour;
}

static double get_largest(const struct pixel_type *type)
{
	return (double)(((uint64_t)1 << (8 * type->size - (type->number == NUMBER_SIGNED))) - 1);
}

static double decode_channel(const struct pixel_type *type, const uint8_t *bytes)
{
	double whole;
	float scaled;

	if (type->number == NUMBER_FLOAT)
		return number_get_float(bytes, type->size);
	whole = type->number == NUMBER_SIGNED ? (double)number_get_signed(bytes, type->size)
					      : (double)number_get_unsigned(bytes, type->size);
	if (!type->is_normalised)
		return whole;
	/* A division would be closer, but this is allowed, and gives the same bits as PoCL. */
	scaled = (float)whole * (1 / (float)get_largest(type));
	return scaled < -1 ? -1 : scaled;
}

static void encode_channel(const struct pixel_type *type, double value, uint8_t *bytes)
{
	double high, low;

	if (type->number == NUMBER_FLOAT) {
		number_set_float(bytes, type->size, value);
		return;
	}
	high = get_largest(type);
	low = type->number == NUMBER_SIGNED ? -high - 1 : 0;
	if (type->is_normalised)
		value = number_round((float)(value * high));
	if (isnan(value))
		value = 0;
	value = value < low ? low : value > high ? high : value;
	number_set_integer(bytes, type->size, (uint64_t)(int64_t)value);
}

struct colour pixel_decode(const struct pixel_format *format, const struct abi_value *pixel)
{
	struct colour colour = pixel_get_border(format);
	size_t size = format->type->size;

	for (size_t i = 0; i < format->order->count; i++) {
		double value = decode_channel(format->type, pixel->data + i * size);

		for (unsigned int channel = 0; channel < 4; channel++)
			if (format->order->gives[i] & 1U << channel)
				colour.channels[channel] = value;
		if (number_get_unsigned(pixel->shadow + i * size, size)) {
			colour.uninitialised |= format->order->gives[i];
			colour.origin = pixel->origin;
		}
	}
	return colour;
}

void pixel_encode(const struct pixel_format *format, const struct colour *colour,
		  struct abi_value *pixel)
{
	size_t size = format->type->size;

	for (size_t i = 0; i < format->order->count; i++) {
		int channel = __builtin_ctz(format->order->gives[i]);

		encode_channel(format->type, colour->channels[channel], pixel->data + i * size);
		memset(pixel->shadow + i * size, colour->uninitialised >> channel & 1 ? 0xff : 0,
		       size);
	}
	pixel->origin = colour->origin;
	pixel->object = 0;
}
