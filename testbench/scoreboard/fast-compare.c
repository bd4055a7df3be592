/* The loops have no branch and no early end, so that the compiler can spread them over lanes. */
#include "config.h"

#include "testbench/scoreboard/fast-compare.h"

#include "testbench/scoreboard/value.h"
#include "util/simd.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define CACHE_LINE 64
#define STRIDE 256
#define FETCH_AHEAD 4096 /* hardware stops fetching ahead at the end of each page */

/* A tolerance in the terms of single precision, and never the looser for it. */
struct limits {
	float abs, rel;
	int32_t ulp;
	int32_t infinity; /* its bits */
	int32_t shared;	  /* steps are counted between numbers that agree in these bits */
};

/* A float so far below @p limit that rounding in single precision cannot make up the gap. */
static float safely_below(double limit)
{
	return nextafterf((float)(fmin(limit, 0x1p127) * (1 - 0x1p-20)), 0);
}

static struct limits limits_for(const struct tolerance *tolerance, int32_t infinity)
{
	return (struct limits){
		.abs = safely_below(tolerance->abs),
		.rel = safely_below(tolerance->rel),
		.ulp = (int32_t)MIN(tolerance->ulp, INT32_MAX),
		.infinity = infinity,
		/* One sign; where the gap matters, one exponent too. */
		.shared = INT32_MIN | (tolerance->ulp_at_expected ? infinity : 0),
	};
}

/* Never with an infinity or a NaN. */
IN_LANES int is_close(struct limits limits, float wanted, float got)
{
	return fabsf(got - wanted) < limits.abs + limits.rel * fabsf(wanted);
}

/* The bits have their sign at the top. */
IN_LANES int lane_matches(struct limits limits, int32_t wanted_bits, int32_t got_bits, float wanted,
			  float got)
{
	int32_t wanted_size = wanted_bits & INT32_MAX, got_size = got_bits & INT32_MAX;
	int finite = MAX(wanted_size, got_size) < limits.infinity;
	int both_nan = MIN(wanted_size, got_size) > limits.infinity;
	int near = (((wanted_bits ^ got_bits) & limits.shared) == 0) &
		   (abs(got_size - wanted_size) <= limits.ulp);

	return (wanted_bits == got_bits) | both_nan |
	       (finite & (is_close(limits, wanted, got) | near));
}

/* The usual case, with a third of the arithmetic: whole strides that are within abs and rel. */
VECTORISED static bool floats_are_close(struct limits limits, const char *expected,
					const char *actual, size_t size)
{
	int all = 1;

	if (size % STRIDE)
		return false;
	for (size_t start = 0; start < size; start += STRIDE) {
		for (size_t line = 0; line < STRIDE; line += CACHE_LINE) {
			__builtin_prefetch(expected + start + line + FETCH_AHEAD);
			__builtin_prefetch(actual + start + line + FETCH_AHEAD);
		}
		for (size_t i = 0; i < STRIDE / sizeof(float); i++) {
			const char *wanted = expected + start + i * sizeof(float);
			const char *got = actual + start + i * sizeof(float);

			all &= (VALUE_AT(int32_t, wanted) == VALUE_AT(int32_t, got)) |
			       is_close(limits, VALUE_AT(float, wanted), VALUE_AT(float, got));
		}
	}
	return all;
}

VECTORISED static bool floats_match(struct limits limits, const char *expected, const char *actual,
				    size_t size)
{
	int all = 1;

	for (size_t i = 0; i < size / sizeof(float); i++) {
		const char *wanted = expected + i * sizeof(float),
			   *got = actual + i * sizeof(float);

		all &= lane_matches(limits, VALUE_AT(int32_t, wanted), VALUE_AT(int32_t, got),
				    VALUE_AT(float, wanted), VALUE_AT(float, got));
	}
	return all;
}

/* Of a finite one. It takes no denormal float, which a driver may have left flushed to zero. */
IN_LANES float value_of_half(int32_t bits)
{
	int32_t exponent = bits >> 10 & 0x1f;
	int32_t digits = (bits & 0x3ff) | MIN(exponent, 1) << 10;
	int32_t unit = (bits & INT32_MIN) | (MAX(exponent, 1) - 25 + 127) << 23;

	return (float)digits * VALUE_AT(float, &unit);
}

VECTORISED static bool halves_match(struct limits limits, const char *expected, const char *actual,
				    size_t size)
{
	int all = 1;

	for (size_t i = 0; i < size / sizeof(int16_t); i++) {
		int32_t wanted = VALUE_AT(int16_t, expected + 2 * i) & (INT32_MIN | INT16_MAX);
		int32_t got = VALUE_AT(int16_t, actual + 2 * i) & (INT32_MIN | INT16_MAX);

		all &= lane_matches(limits, wanted, got, value_of_half(wanted), value_of_half(got));
	}
	return all;
}

/* An error of up to ulp / 2^53 of the smaller number is at most ulp steps. */
VECTORISED static bool doubles_match(struct tolerance tolerance, const char *expected,
				     const char *actual, size_t size)
{
	double per_ulp = fmin((double)tolerance.ulp * 0x1p-53, 0.5);
	int64_t all = 1;

	for (size_t i = 0; i < size / sizeof(double); i++) {
		const char *left = expected + i * sizeof(double),
			   *right = actual + i * sizeof(double);
		double wanted = VALUE_AT(double, left), got = VALUE_AT(double, right);
		double error = fabs(got - wanted);

		all &= (VALUE_AT(int64_t, left) == VALUE_AT(int64_t, right)) |
		       ((wanted != wanted) & (got != got)) |
		       (error < tolerance.abs + tolerance.rel * fabs(wanted)) |
		       (error < per_ulp * (fabs(wanted) - error));
	}
	return all;
}

#define WIDEST_GAP(name, type, unsigned_type)                                                    \
	VECTORISED static uint64_t name(const char *expected, const char *actual, size_t size)   \
	{                                                                                        \
		unsigned_type widest = 0;                                                        \
                                                                                                 \
		for (size_t i = 0; i < size / sizeof(type); i++) {                               \
			type a = VALUE_AT(type, expected + i * sizeof(type));                    \
			type b = VALUE_AT(type, actual + i * sizeof(type));                      \
			unsigned_type gap = (unsigned_type)MAX(a, b) - (unsigned_type)MIN(a, b); \
                                                                                                 \
			widest = MAX(widest, gap);                                               \
		}                                                                                \
		return widest;                                                                   \
	}

WIDEST_GAP(gap_of_chars, int8_t, uint8_t)
WIDEST_GAP(gap_of_uchars, uint8_t, uint8_t)
WIDEST_GAP(gap_of_shorts, int16_t, uint16_t)
WIDEST_GAP(gap_of_ushorts, uint16_t, uint16_t)
WIDEST_GAP(gap_of_ints, int32_t, uint32_t)
WIDEST_GAP(gap_of_uints, uint32_t, uint32_t)
WIDEST_GAP(gap_of_longs, int64_t, uint64_t)
WIDEST_GAP(gap_of_ulongs, uint64_t, uint64_t)

bool values_surely_match(enum scalar scalar, const struct tolerance *tolerance,
			 const void *expected, const void *actual, size_t size)
{
	static uint64_t (*const widest_gap[])(const char *, const char *, size_t) = {
		[SCALAR_CHAR] = gap_of_chars,	[SCALAR_UCHAR] = gap_of_uchars,
		[SCALAR_SHORT] = gap_of_shorts, [SCALAR_USHORT] = gap_of_ushorts,
		[SCALAR_INT] = gap_of_ints,	[SCALAR_UINT] = gap_of_uints,
		[SCALAR_LONG] = gap_of_longs,	[SCALAR_ULONG] = gap_of_ulongs,
	};

	if (scalar == SCALAR_HALF)
		return halves_match(limits_for(tolerance, HALF_INFINITY_BITS), expected, actual,
				    size);
	if (scalar == SCALAR_FLOAT) {
		struct limits limits = limits_for(tolerance, FLOAT_INFINITY_BITS);

		return floats_are_close(limits, expected, actual, size) ||
		       floats_match(limits, expected, actual, size);
	}
	if (scalar == SCALAR_DOUBLE)
		return doubles_match(*tolerance, expected, actual, size);

	uint64_t gap = widest_gap[scalar](expected, actual, size);

	return gap <= tolerance->ulp || (long double)gap <= tolerance->abs;
}
