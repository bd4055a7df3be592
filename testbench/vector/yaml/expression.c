#include "config.h"

#include "testbench/vector/yaml/expression.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/type.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OVERFLOWS "overflows 64 bits"

/* After the first error, every function returns 0 and reads no further. */
struct parser {
	const char *at;
	struct expression_names names;
	unsigned int depth;
	char *error;
};

enum operation {
	SHIFT_LEFT,
	SHIFT_RIGHT,
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	REMAINDER,
	MINIMUM,
	MAXIMUM,
	ROUND_UP,
	OPERATIONS
};

static const struct {
	const char *spelling;
	int precedence; /* as in C; 0 for a function */
} operations[OPERATIONS] = {
	[SHIFT_LEFT] = {"<<", 1},     [SHIFT_RIGHT] = {">>", 1}, [ADD] = {"+", 2},
	[SUBTRACT] = {"-", 2},	      [MULTIPLY] = {"*", 3},	 [DIVIDE] = {"/", 3},
	[REMAINDER] = {"%", 3},	      [MINIMUM] = {"min", 0},	 [MAXIMUM] = {"max", 0},
	[ROUND_UP] = {"round_up", 0},
};

static PRINTF(2, 3) int64_t fail(struct parser *parser, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!parser->error)
		parser->error = text_vformat(format, args);
	va_end(args);
	parser->at = "";
	return 0;
}

static int64_t fail_here(struct parser *parser, const char *wanted)
{
	return *parser->at ? fail(parser, "needs %s before '%s'", wanted, parser->at)
			   : fail(parser, "needs %s at its end", wanted);
}

static bool take(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " ");
	if (!text_starts_with(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

/* @return it in 128 bits, where none of these overflows */
static __int128 compute(struct parser *parser, enum operation operation, __int128 a, __int128 b)
{
	switch (operation) {
	case SHIFT_LEFT:
	case SHIFT_RIGHT:
		if (b < 0 || b > 63)
			return fail(parser, "shifts by %jd, which is not from 0 to 63",
				    (intmax_t)b);
		return operation == SHIFT_LEFT ? a * ((__int128)1 << b) : a >> b;
	case ADD:
		return a + b;
	case SUBTRACT:
		return a - b;
	case MULTIPLY:
		return a * b;
	case DIVIDE:
	case REMAINDER:
		if (!b)
			return fail(parser, "divides by zero");
		return operation == DIVIDE ? a / b : a % b;
	case MINIMUM:
		return a < b ? a : b;
	case MAXIMUM:
		return a > b ? a : b;
	default:
		if (b <= 0)
			return fail(parser, "rounds up to a multiple of %jd, which is not above 0",
				    (intmax_t)b);
		return a + (b - a % b) % b;
	}
}

static int64_t apply(struct parser *parser, enum operation operation, int64_t a, int64_t b)
{
	__int128 result = compute(parser, operation, a, b);

	return result < INT64_MIN || result > INT64_MAX ? fail(parser, OVERFLOWS) : (int64_t)result;
}

static int64_t parse_binary(struct parser *parser, int precedence);

/* After the opening bracket. */
static int64_t parse_call(struct parser *parser, enum operation function)
{
	int64_t value = parse_binary(parser, 1);

	if (!take(parser, ","))
		return fail_here(parser, "','");
	do
		value = apply(parser, function, value, parse_binary(parser, 1));
	while (function != ROUND_UP && take(parser, ","));
	return take(parser, ")") ? value : fail_here(parser, "')'");
}

/* Hexadecimal gives a value here, and never the bits of a negative number. */
static bool read_integer(const char *text, int64_t *value)
{
	const char *digits = text + (text[0] == '-');

	return !(digits[0] == '0' && isdigit((unsigned char)digits[1])) &&
	       !scalar_parse(SCALAR_LONG, text, value) && (*value >= 0 || text[0] == '-');
}

static int64_t parse_number(struct parser *parser, size_t length)
{
	char *text = must(strndup(parser->at, length));
	int64_t value;

	parser->at += length;
	if (!read_integer(text, &value))
		value = fail(parser, "has '%s', which is not a plain integer of 64 bits", text);
	free(text);
	return value;
}

/* A name may hold a '-', so the longest that is known wins over a subtraction. */
static int64_t parse_name(struct parser *parser, size_t shortest)
{
	const char *name = parser->at;

	for (size_t length = strspn(name, VARIABLE_CHARACTERS); length >= shortest; length--) {
		bool is_whole = name[length] == '-' || !strspn(name + length, VARIABLE_CHARACTERS);
		const char *text =
			is_whole ? parser->names.find(parser->names.context, name, length) : NULL;
		int64_t value;

		if (!text)
			continue;
		parser->at += length;
		return read_integer(text, &value)
			       ? value
			       : fail(parser, "needs an integer, but %.*s is '%.40s'", (int)length,
				      name, text);
	}
	return fail(parser, "has '%.*s', which is not a name in 'matrix' or 'vary'", (int)shortest,
		    name);
}

static int64_t parse_word(struct parser *parser)
{
	const char *word = parser->at;
	size_t length = 0;

	while (isalnum((unsigned char)word[length]) || word[length] == '_')
		length++;
	if (!length)
		return fail_here(parser, "a number or a name");
	if (isdigit((unsigned char)word[0]))
		return parse_number(parser, length);
	parser->at += length;
	if (!take(parser, "(")) {
		parser->at = word;
		return parse_name(parser, length);
	}
	for (enum operation i = MINIMUM; i < OPERATIONS; i++) {
		if (strlen(operations[i].spelling) == length &&
		    text_starts_with(word, operations[i].spelling))
			return parse_call(parser, i);
	}
	return fail(parser, "calls '%.*s', but the functions are min, max and round_up",
		    (int)length, word);
}

static int64_t parse_operand(struct parser *parser)
{
	int64_t value;

	if (parser->depth++ > LIMIT_NESTING)
		return fail(parser, "is nested deeper than the limit of %d levels", LIMIT_NESTING);
	if (take(parser, "-")) {
		value = apply(parser, SUBTRACT, 0, parse_operand(parser));
	} else if (take(parser, "(")) {
		value = parse_binary(parser, 1);
		if (!take(parser, ")"))
			value = fail_here(parser, "')'");
	} else {
		value = parse_word(parser);
	}
	parser->depth--;
	return value;
}

/* Takes the operators that bind at least as tightly as @p precedence. */
static int64_t parse_binary(struct parser *parser, int precedence)
{
	int64_t value = parse_operand(parser);

	for (enum operation i = 0; i < OPERATIONS;) {
		if (operations[i].precedence < precedence ||
		    !take(parser, operations[i].spelling)) {
			i++;
			continue;
		}
		value = apply(parser, i, value, parse_binary(parser, operations[i].precedence + 1));
		i = 0;
	}
	return value;
}

int expression_evaluate(const char *text, size_t length, struct expression_names names,
			int64_t *value, char **error)
{
	if (length > LIMIT_EXPRESSION)
		return FAIL(error, "is longer than the limit of %d characters", LIMIT_EXPRESSION);

	char *copy = must(strndup(text, length));
	struct parser parser = {.at = copy, .names = names};
	int64_t result = parse_binary(&parser, 1);

	if (*parser.at)
		fail_here(&parser, "one of + - * / % << >>");
	free(copy);
	if (parser.error) {
		free(*error);
		*error = parser.error;
		return -1;
	}
	*value = result;
	return 0;
}
