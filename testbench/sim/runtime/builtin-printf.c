/*
 * OpenCL C's printf. Each conversion is checked against its argument's real type, and each number
 * goes to libc alone, in a format that is made here. So no kernel's format reaches libc.
 */
#include "config.h"

#include "testbench/sim/runtime/builtin.h"
#include "testbench/sim/runtime/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A greater width or precision counts as this, since libc works on the fiber's small stack. */
#define MAX_FIELD 1100
#define MAX_NUMBER (MAX_FIELD + 320) /* the largest double has 309 digits */

static const char flag_letters[] = "-+ #0";

/* A string in the kernel's memory. */
struct cursor {
	struct builtin_call *call;
	uint32_t object;
	const char *next;
	char letter; /* the last that was read; 0 also after a stray read */
};

struct conversion {
	char flags[sizeof(flag_letters)];
	int width, precision; /* a negative precision is none */
	int lanes;
	size_t size; /* that the length modifier names, or 0 */
	char letter;
};

struct output {
	struct builtin_call *call;
	size_t used;
	char text[512];
};

static char advance(struct cursor *cursor)
{
	struct abi_value value;

	cursor->letter = 0;
	if (builtin_load(cursor->call, cursor->object, cursor->next++, 1, &value)) {
		builtin_check_address(cursor->call, &value, 1);
		cursor->letter = (char)value.data[0];
	}
	return cursor->letter;
}

static struct cursor open_string(struct builtin_call *call, const struct abi_value *pointer)
{
	struct cursor cursor = {.call = call, .object = pointer->object};

	memcpy(&cursor.next, pointer->data, sizeof(cursor.next));
	return cursor;
}

static void flush(struct output *output)
{
	if (output->used)
		builtin_print(output->call, output->text, output->used);
	output->used = 0;
}

static void put(struct output *output, char letter)
{
	if (output->used == sizeof(output->text))
		flush(output);
	output->text[output->used++] = letter;
}

static bool is_one_of(char letter, const char *letters)
{
	return letter && strchr(letters, letter);
}

static bool accept_letter(struct cursor *format, char letter)
{
	if (format->letter != letter)
		return false;
	advance(format);
	return true;
}

static int parse_count(struct cursor *format)
{
	int count = 0;

	for (; format->letter >= '0' && format->letter <= '9'; advance(format)) {
		count = 10 * count + format->letter - '0';
		if (count > MAX_FIELD)
			count = MAX_FIELD;
	}
	return count;
}

/* `ll` and `z` are not OpenCL C, but some devices take them. */
static size_t parse_length(struct cursor *format)
{
	if (accept_letter(format, 'h'))
		return accept_letter(format, 'h') ? 1 : accept_letter(format, 'l') ? 4 : 2;
	if (accept_letter(format, 'l')) {
		accept_letter(format, 'l');
		return 8;
	}
	return accept_letter(format, 'z') ? 8 : 0;
}

/* Starts after the `%`, and stops at the conversion's letter. */
static struct conversion parse_conversion(struct cursor *format)
{
	struct conversion conversion = {0};

	for (; is_one_of(format->letter, flag_letters); advance(format))
		if (!strchr(conversion.flags, format->letter))
			conversion.flags[strlen(conversion.flags)] = format->letter;
	conversion.width = parse_count(format);
	conversion.precision = accept_letter(format, '.') ? parse_count(format) : -1;
	conversion.lanes = accept_letter(format, 'v') ? parse_count(format) : 1;
	conversion.size = parse_length(format);
	conversion.letter = format->letter;
	return conversion;
}

/* Adds the spaces that go on one side of a field of @p length. */
static void pad(struct output *output, const struct conversion *conversion, size_t length,
		bool is_after)
{
	if (is_one_of('-', conversion->flags) == is_after)
		for (; length < (size_t)conversion->width; length++)
			put(output, ' ');
}

static void put_field(struct output *output, const struct conversion *conversion, const char *text,
		      size_t length)
{
	pad(output, conversion, length, false);
	for (size_t i = 0; i < length; i++)
		put(output, text[i]);
	pad(output, conversion, length, true);
}

static void put_string(struct output *output, const struct conversion *conversion,
		       const struct abi_value *pointer)
{
	struct cursor string = open_string(output->call, pointer), ahead = string;
	size_t length = 0;

	if (!string.next) {
		put_field(output, conversion, "(null)", strlen("(null)"));
		return;
	}
	while (length != (size_t)conversion->precision && advance(&ahead))
		length++;
	pad(output, conversion, length, false);
	for (size_t i = 0; i < length; i++)
		put(output, advance(&string));
	pad(output, conversion, length, true);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void put_number(struct output *output, const struct conversion *conversion,
		       const struct abi_type *type, const uint8_t *bytes)
{
	bool is_float = type->number == NUMBER_FLOAT && !type->is_pointer;
	size_t size = type->is_pointer ? sizeof(void *) : type->element_size;
	char format[sizeof(flag_letters) + sizeof("%*.*lld")], text[MAX_NUMBER];

	snprintf(format, sizeof(format), "%%%s*.*%s%c", conversion->flags, is_float ? "" : "ll",
		 conversion->letter);
	if (is_float) {
		double value = number_get_float(bytes, size);
		/* The program's own locale may have a decimal comma. */
		locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), old = uselocale(plain);

		snprintf(text, sizeof(text), format, conversion->width, conversion->precision,
			 isnan(value) ? NAN : value);
		uselocale(old);
		if (plain)
			freelocale(plain);
	} else {
		size_t wanted =
			conversion->size || conversion->lanes > 1 ? conversion->size : sizeof(int);

		if (wanted && wanted < size)
			size = wanted;
		snprintf(text, sizeof(text), format, conversion->width, conversion->precision,
			 is_one_of(conversion->letter, "di")
				 ? (long long)number_get_signed(bytes, size)
				 : (long long)number_get_unsigned(bytes, size));
	}
	for (const char *letter = text; *letter; letter++)
		put(output, *letter);
}
#pragma GCC diagnostic pop

static void put_argument(struct output *output, const struct conversion *conversion,
			 const struct abi_type *type, const struct abi_value *value)
{
	size_t size = type->is_pointer ? sizeof(void *) : type->element_size;
	char text[sizeof("0x") + 2 * sizeof(void *)];

	builtin_check_address(output->call, value, size * (size_t)conversion->lanes);
	if (conversion->letter == 's') {
		put_string(output, conversion, value);
	} else if (conversion->letter == 'c') {
		put_field(output, conversion, (const char *)value->data, 1);
	} else if (conversion->letter == 'p') {
		snprintf(text, sizeof(text), "0x%.0llx",
			 (unsigned long long)number_get_unsigned(value->data, size));
		put_field(output, conversion, text, strlen(text));
	} else {
		for (size_t i = 0; i < (size_t)conversion->lanes; i++) {
			if (i)
				put(output, ',');
			put_number(output, conversion, type, value->data + i * size);
		}
	}
}

/* An integer of another size is let through: `%d` for a size_t is everywhere, and works. */
static bool fits(const struct conversion *conversion, const struct abi_type *type)
{
	bool is_float = type->number == NUMBER_FLOAT && !type->is_pointer;

	if (conversion->lanes != (type->is_pointer ? 1 : type->lanes))
		return false;
	if (conversion->letter == 's')
		return type->is_pointer;
	return is_float == is_one_of(conversion->letter, "aAeEfFgG");
}

static const char *describe(const struct abi_type *type)
{
	if (type->is_pointer)
		return "a pointer";
	if (type->number == NUMBER_FLOAT)
		return type->lanes > 1 ? "a vector of floats" : "a float";
	return type->lanes > 1 ? "a vector of integers" : "an integer";
}

/* @p place counts both the conversions and the arguments after the format, from 1. */
static bool check_conversion(struct builtin_call *call, const struct conversion *conversion,
			     size_t place)
{
	char lanes[16] = "";

	if (conversion->lanes != 1)
		snprintf(lanes, sizeof(lanes), "v%d", conversion->lanes);
	if (!is_one_of(conversion->letter, *lanes ? "diouxXaAeEfFgG" : "diouxXaAeEfFgGcsp"))
		builtin_report(call, RULE_KERNEL_ERROR, 0,
			       "conversion %zu of printf's format is not valid in OpenCL C", place);
	else if (place >= call->n_arguments)
		builtin_report(call, RULE_KERNEL_ERROR, 0,
			       "conversion %zu of printf's format (%%%s%c) has no argument", place,
			       lanes, conversion->letter);
	else if (!fits(conversion, &call->types[place]))
		builtin_report(
			call, RULE_KERNEL_ERROR, 0,
			"conversion %zu of printf's format (%%%s%c) does not fit its argument, %s",
			place, lanes, conversion->letter, describe(&call->types[place]));
	else
		return true;
	return false;
}

void builtin_printf(struct builtin_call *call)
{
	struct output output = {.call = call};
	struct conversion conversion;
	struct cursor format;
	size_t place = 0;

	if (!call->n_arguments)
		return;
	format = open_string(call, &call->arguments[0]);
	while (advance(&format)) {
		if (!accept_letter(&format, '%') || format.letter == '%') {
			put(&output, format.letter);
			continue;
		}
		conversion = parse_conversion(&format);
		if (!check_conversion(call, &conversion, ++place)) {
			number_set_integer(call->result->data, sizeof(int), (uint64_t)-1);
			break;
		}
		put_argument(&output, &conversion, &call->types[place], &call->arguments[place]);
	}
	flush(&output);
}
