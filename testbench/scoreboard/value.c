#include "config.h"

#include "testbench/scoreboard/value.h"

#include "util/text.h"

#include <float.h>
#include <math.h>

#define PLACE_OF_ZERO (UINT64_C(1) << 63) /* in the types that have a sign */
#define PLACE_OF_NAN UINT64_MAX

static uint64_t place_of_integer(int64_t value)
{
	return PLACE_OF_ZERO + (uint64_t)value;
}

static uint64_t place_of_float(uint64_t bits, unsigned int width, uint64_t infinity)
{
	uint64_t sign = UINT64_C(1) << (width - 1);
	uint64_t magnitude = bits & ~sign;

	if (magnitude > infinity)
		return PLACE_OF_NAN;
	return bits & sign ? PLACE_OF_ZERO - magnitude : PLACE_OF_ZERO + magnitude;
}

uint64_t value_place(enum scalar scalar, const void *at)
{
	switch (scalar) {
	case SCALAR_CHAR:
		return place_of_integer(VALUE_AT(int8_t, at));
	case SCALAR_UCHAR:
		return VALUE_AT(uint8_t, at);
	case SCALAR_SHORT:
		return place_of_integer(VALUE_AT(int16_t, at));
	case SCALAR_USHORT:
		return VALUE_AT(uint16_t, at);
	case SCALAR_INT:
		return place_of_integer(VALUE_AT(int32_t, at));
	case SCALAR_UINT:
		return VALUE_AT(uint32_t, at);
	case SCALAR_LONG:
		return place_of_integer(VALUE_AT(int64_t, at));
	case SCALAR_HALF:
		return place_of_float(VALUE_AT(uint16_t, at), 16, HALF_INFINITY_BITS);
	case SCALAR_FLOAT:
		return place_of_float(VALUE_AT(uint32_t, at), 32, FLOAT_INFINITY_BITS);
	case SCALAR_DOUBLE:
		return place_of_float(VALUE_AT(uint64_t, at), 64, DOUBLE_INFINITY_BITS);
	case SCALAR_ULONG:
		break;
	}
	return VALUE_AT(uint64_t, at);
}

uint64_t value_distance(enum scalar scalar, const void *a, const void *b)
{
	uint64_t x = value_place(scalar, a), y = value_place(scalar, b);

	return x > y ? x - y : y - x;
}

bool tolerance_is_zero(const struct tolerance *tolerance)
{
	return tolerance->abs == 0 && tolerance->rel == 0 && tolerance->ulp == 0;
}

void tolerance_append(char **text, const struct tolerance *tolerance)
{
	if (tolerance->abs != 0)
		text_append(text, " abs %g", tolerance->abs);
	if (tolerance->rel != 0)
		text_append(text, " rel %g", tolerance->rel);
	if (tolerance->ulp)
		text_append(text, " ulp %ju", (uintmax_t)tolerance->ulp);
}

const struct tolerance *tolerance_for_leaf(const struct tolerance *tolerance,
					   const struct type *type, const struct leaf *leaf)
{
	static const struct tolerance none;

	if (!type->fields || scalar_is_float(leaf->scalar))
		return tolerance;
	for (size_t i = 0; i < type->n_leaves; i++) {
		if (scalar_is_float(type->leaves[i].scalar))
			return &none;
	}
	return tolerance;
}

static double float_get(enum scalar scalar, const void *at)
{
	if (scalar == SCALAR_HALF)
		return (double)scalar_get(scalar, at);
	return scalar == SCALAR_FLOAT ? VALUE_AT(float, at) : VALUE_AT(double, at);
}

/* The gap between @p value and the next number of its type that is further from zero. */
static double gap_above(enum scalar scalar, double value)
{
	static const struct {
		int digits, min_exponent;
	} formats[] = {
		[SCALAR_HALF] = {11, -13},
		[SCALAR_FLOAT] = {FLT_MANT_DIG, FLT_MIN_EXP},
		[SCALAR_DOUBLE] = {DBL_MANT_DIG, DBL_MIN_EXP},
	};
	int exponent = formats[scalar].min_exponent;

	if (value != 0 && ilogb(value) >= exponent)
		exponent = ilogb(value) + 1;
	return ldexp(1, exponent - formats[scalar].digits);
}

bool value_matches(enum scalar scalar, const struct tolerance *tolerance, const void *expected,
		   const void *actual)
{
	uint64_t distance = value_distance(scalar, expected, actual);

	/* By the bits alone, which holds even if a driver has left denormals flushed to zero. */
	if (distance == 0 || tolerance_is_zero(tolerance))
		return distance == 0;
	if (!scalar_is_float(scalar))
		return distance <= tolerance->ulp ||
		       distance <= tolerance->abs +
					   tolerance->rel * fabsl(scalar_get(scalar, expected));

	double wanted = float_get(scalar, expected), got = float_get(scalar, actual);

	/* No tolerance brings a number close to an infinity or a NaN. */
	if (!isfinite(wanted) || !isfinite(got))
		return false;
	if (fabs(got - wanted) <= tolerance->abs + tolerance->rel * fabs(wanted))
		return true;
	if (tolerance->ulp_at_expected)
		return fabs(got - wanted) <= (double)tolerance->ulp * gap_above(scalar, wanted);
	return distance <= tolerance->ulp;
}
