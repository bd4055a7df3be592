/* Single numbers: between memory, long double and text. */
#include "config.h"

#include "testbench/vector/type.h"

#include "util/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HALF_SIGN 0x8000U
#define HALF_INFINITY 0x7c00U
#define HALF_NAN 0x7e00U
#define NOT_A_NUMBER "is not a number"

union number {
	int8_t i8;
	uint8_t u8;
	int16_t i16;
	uint16_t u16;
	int32_t i32;
	uint32_t u32;
	int64_t i64;
	uint64_t u64;
	float f32;
	double f64;
};

static const struct {
	long double min, max; /* of an integer */
	const char *misfit;
} ranges[] = {
	[SCALAR_CHAR] = {INT8_MIN, INT8_MAX, "does not fit a char"},
	[SCALAR_UCHAR] = {0, UINT8_MAX, "does not fit a uchar"},
	[SCALAR_SHORT] = {INT16_MIN, INT16_MAX, "does not fit a short"},
	[SCALAR_USHORT] = {0, UINT16_MAX, "does not fit a ushort"},
	[SCALAR_INT] = {INT32_MIN, INT32_MAX, "does not fit an int"},
	[SCALAR_UINT] = {0, UINT32_MAX, "does not fit a uint"},
	[SCALAR_LONG] = {INT64_MIN, INT64_MAX, "does not fit a long"},
	[SCALAR_ULONG] = {0, UINT64_MAX, "does not fit a ulong"},
	[SCALAR_HALF] = {0, 0, "does not fit a half"},
	[SCALAR_FLOAT] = {0, 0, "does not fit a float"},
	[SCALAR_DOUBLE] = {0, 0, "does not fit a double"},
};

bool scalar_is_float(enum scalar scalar)
{
	return scalar == SCALAR_HALF || scalar == SCALAR_FLOAT || scalar == SCALAR_DOUBLE;
}

bool scalar_is_signed(enum scalar scalar)
{
	return scalar_is_float(scalar) || ranges[scalar].min < 0;
}

static long double from_half(uint16_t bits)
{
	int exponent = (int)((bits & HALF_INFINITY) >> 10);
	int fraction = bits & 0x3ff;
	float size;

	if (exponent == 31)
		size = fraction ? NAN : INFINITY;
	else if (exponent == 0)
		size = ldexpf((float)fraction, -24);
	else
		size = ldexpf((float)(fraction + 1024), exponent - 25);
	return bits & HALF_SIGN ? -size : size;
}

static uint16_t to_half(long double value)
{
	unsigned int sign = signbit(value) ? HALF_SIGN : 0;
	long double size = fabsl(value);
	int exponent;

	if (isnan(value))
		return (uint16_t)(sign | HALF_NAN);
	if (size >= 65520)
		return (uint16_t)(sign | HALF_INFINITY);
	exponent = size < 0x1p-14L ? -14 : ilogbl(size);
	/* The fraction's leading 1, and any carry out of it, add to the exponent's field. */
	return (uint16_t)(sign | (unsigned int)((exponent + 14) * 1024L +
						lrintl(ldexpl(size, 10 - exponent))));
}

long double scalar_get(enum scalar scalar, const void *at)
{
	union number number = {.u64 = 0};

	memcpy(&number, at, scalar_size(scalar));
	switch (scalar) {
	case SCALAR_CHAR:
		return number.i8;
	case SCALAR_UCHAR:
		return number.u8;
	case SCALAR_SHORT:
		return number.i16;
	case SCALAR_USHORT:
		return number.u16;
	case SCALAR_INT:
		return number.i32;
	case SCALAR_UINT:
		return number.u32;
	case SCALAR_LONG:
		return number.i64;
	case SCALAR_ULONG:
		return number.u64;
	case SCALAR_HALF:
		return from_half(number.u16);
	case SCALAR_FLOAT:
		return number.f32;
	default:
		return number.f64;
	}
}

static union number from_bits(uint64_t bits, size_t size)
{
	switch (size) {
	case 1:
		return (union number){.u8 = (uint8_t)bits};
	case 2:
		return (union number){.u16 = (uint16_t)bits};
	case 4:
		return (union number){.u32 = (uint32_t)bits};
	default:
		return (union number){.u64 = bits};
	}
}

void scalar_set(enum scalar scalar, void *at, long double value)
{
	size_t size = scalar_size(scalar);
	union number number;

	if (scalar == SCALAR_HALF)
		number.u16 = to_half(value);
	else if (scalar == SCALAR_FLOAT)
		number.f32 = (float)value;
	else if (scalar == SCALAR_DOUBLE)
		number.f64 = (double)value;
	else
		number = from_bits(value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value, size);
	memcpy(at, &number, size);
}

void scalar_set_bits(enum scalar scalar, void *at, uint64_t bits)
{
	size_t size = scalar_size(scalar);
	union number number = from_bits(bits, size);

	memcpy(at, &number, size);
}

bool scalar_holds(enum scalar scalar, long double value)
{
	union number number;

	if (!scalar_is_float(scalar))
		return value >= ranges[scalar].min && value <= ranges[scalar].max &&
		       value == truncl(value);
	scalar_set(scalar, &number, value);
	return !isfinite(value) || isfinite(scalar_get(scalar, &number));
}

static locale_t plain_locale;

static void make_plain_locale(void)
{
	plain_locale = must(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

/* Makes the decimal point a point for this thread. @return the locale to go back to */
static locale_t use_plain_locale(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, make_plain_locale);
	return uselocale(plain_locale);
}

static bool has_prefix(const char *text, char letter)
{
	return text[0] == '0' && (text[1] | ' ') == letter;
}

/* Converts straight to the scalar's precision, since rounding twice can miss the nearest value. */
static long double convert(enum scalar scalar, const char *digits, char **end)
{
	if (has_prefix(digits, 'b') && isdigit((unsigned char)digits[2]))
		return strtoull(digits + 2, end, 2);
	if (has_prefix(digits, 'o') && isdigit((unsigned char)digits[2]))
		return strtoull(digits + 2, end, 8);
	if (scalar == SCALAR_FLOAT)
		return strtof(digits, end);
	if (scalar == SCALAR_DOUBLE)
		return strtod(digits, end);
	return strtold(digits, end);
}

static const char *parse_magnitude(enum scalar scalar, const char *digits, long double *value)
{
	locale_t outer;
	bool overflow;
	char *end;

	if (digits[0] == '.' &&
	    (strcasecmp(digits, ".inf") == 0 || strcasecmp(digits, ".nan") == 0))
		digits++;
	if (!isalnum((unsigned char)digits[0]) && digits[0] != '.')
		return NOT_A_NUMBER;

	outer = use_plain_locale();
	errno = 0;
	*value = convert(scalar, digits, &end);
	overflow = errno == ERANGE && (*value > 1 || !scalar_is_float(scalar));
	uselocale(outer);

	/* A float may be written as in a kernel: 1.5f. */
	if (end == digits || (*end && !(scalar_is_float(scalar) && strcasecmp(end, "f") == 0)))
		return NOT_A_NUMBER;
	return overflow ? ranges[scalar].misfit : NULL;
}

const char *scalar_parse(enum scalar scalar, const char *text, void *at)
{
	const char *digits = text + (text[0] == '-' || text[0] == '+');
	long double value;
	const char *problem = parse_magnitude(scalar, digits, &value);

	if (problem)
		return problem;
	if (text[0] == '-')
		value = -value;
	if (!scalar_is_float(scalar) && isfinite(value) && value != truncl(value))
		return "is not a whole number";
	/* Hexadecimal gives an integer's bits, so 0xffffffff is the int -1. */
	if (has_prefix(text, 'x') && value > ranges[scalar].max &&
	    value <= ranges[scalar].max - ranges[scalar].min)
		value += 2 * ranges[scalar].min;
	if (!scalar_holds(scalar, value))
		return ranges[scalar].misfit;
	scalar_set(scalar, at, value);
	return NULL;
}

/* Whatever fewer digits can say, this many say too, since %g drops the zeros at the end. */
static int count_safe_digits(enum scalar scalar, double value)
{
	if (scalar == SCALAR_HALF || fabs(value) < FLT_MIN || fabs(value) >= 1e9)
		return 1;
	return scalar == SCALAR_FLOAT ? FLT_DIG : DBL_DIG;
}

static void format_finite(enum scalar scalar, double value, char text[SCALAR_TEXT_SIZE])
{
	locale_t outer = use_plain_locale();

	for (int digits = count_safe_digits(scalar, value); digits <= DBL_DECIMAL_DIG; digits++) {
		union number back;

		snprintf(text, SCALAR_TEXT_SIZE, "%.*g", digits, value);
		if (!scalar_parse(scalar, text, &back) && scalar_get(scalar, &back) == value)
			break;
	}
	/* People read 1500 more easily than 1.5e+03. */
	if (strstr(text, "e+") && fabs(value) < 1e9)
		snprintf(text, SCALAR_TEXT_SIZE, "%.0f", value);
	uselocale(outer);
}

char *scalar_format(enum scalar scalar, const void *at, char text[SCALAR_TEXT_SIZE])
{
	long double value = scalar_get(scalar, at);

	if (isnan(value))
		snprintf(text, SCALAR_TEXT_SIZE, "nan");
	else if (isinf(value))
		snprintf(text, SCALAR_TEXT_SIZE, "%sinf", value < 0 ? "-" : "");
	else if (scalar_is_float(scalar))
		format_finite(scalar, (double)value, text);
	else if (value < 0)
		snprintf(text, SCALAR_TEXT_SIZE, "%lld", (long long)value);
	else
		snprintf(text, SCALAR_TEXT_SIZE, "%llu", (unsigned long long)value);
	return text;
}
