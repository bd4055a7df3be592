#include "config.h"

#include "testbench/sim/runtime/number.h"

#include <math.h>
#include <string.h>

#define HALF_SIGN 0x8000U
#define HALF_INFINITY 0x7c00U
#define HALF_NAN 0x7e00U
#define HALF_ONE_BIT 0x400U /* the implicit bit of the significand */

uint64_t number_get_unsigned(const void *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size < sizeof(value) ? size : sizeof(value));
	return value;
}

int64_t number_get_signed(const void *bytes, size_t size)
{
	uint64_t value = number_get_unsigned(bytes, size);
	uint64_t sign = size && size < sizeof(value) ? (uint64_t)1 << (8 * size - 1) : 0;

	return (int64_t)((value ^ sign) - sign);
}

void number_set_integer(void *bytes, size_t size, uint64_t value)
{
	memcpy(bytes, &value, size < sizeof(value) ? size : sizeof(value));
}

static double from_half(unsigned int bits)
{
	unsigned int exponent = (bits & HALF_INFINITY) / HALF_ONE_BIT;
	unsigned int fraction = bits % HALF_ONE_BIT;
	double size;

	if ((bits & HALF_INFINITY) == HALF_INFINITY)
		size = fraction ? NAN : INFINITY;
	else if (exponent)
		size = (double)((uint64_t)(HALF_ONE_BIT + fraction) << exponent) * 0x1p-25;
	else
		size = fraction * 0x1p-24;
	return bits & HALF_SIGN ? -size : size;
}

static unsigned int to_half(double value)
{
	unsigned int sign = signbit(value) ? HALF_SIGN : 0, exponent = 0;
	double steps = (sign ? -value : value) * 0x1p24;

	if (isnan(value))
		return sign | HALF_NAN;
	if (steps >= 0x1p40)
		return sign | HALF_INFINITY;
	while ((uint64_t)steps >> exponent >= 2 * HALF_ONE_BIT)
		exponent++;
	steps /= (double)((uint64_t)1 << exponent);
	/* The implicit bit, and a carry from rounding, add to the exponent. */
	return sign | (exponent * HALF_ONE_BIT + (unsigned int)number_round(steps));
}

double number_get_float(const void *bytes, size_t size)
{
	double wide;
	float narrow;

	if (size == sizeof(wide)) {
		memcpy(&wide, bytes, sizeof(wide));
		return wide;
	}
	if (size == sizeof(narrow)) {
		memcpy(&narrow, bytes, sizeof(narrow));
		return narrow;
	}
	return from_half((unsigned int)number_get_unsigned(bytes, 2));
}

void number_set_float(void *bytes, size_t size, double value)
{
	float narrow = (float)value;

	if (size == sizeof(value))
		memcpy(bytes, &value, size);
	else if (size == sizeof(narrow))
		memcpy(bytes, &narrow, size);
	else
		number_set_integer(bytes, 2, to_half(value));
}

double number_floor(double value)
{
	double whole;

	if (!(value > -0x1p52 && value < 0x1p52))
		return value;
	whole = (double)(int64_t)value;
	return whole > value ? whole - 1 : whole;
}

double number_round(double value)
{
	double below = number_floor(value), rest = value - below;

	if (rest == 0.5)
		return (int64_t)below % 2 ? below + 1 : below;
	return rest > 0.5 ? below + 1 : below;
}
