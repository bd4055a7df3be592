#include "config.h"

#include "testbench/sim/compiler/signature.h"

#include "util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SUBSTITUTIONS 32

/* The part of the Itanium C++ ABI's mangling that OpenCL's built-ins use. */
struct parser {
	const char *at;
	struct abi_type seen[MAX_SUBSTITUTIONS];
	size_t n_seen;
};

static size_t read_length(struct parser *parser)
{
	char *end;
	size_t length = strtoul(parser->at, &end, 10);

	parser->at = end;
	return strnlen(end, length);
}

static void skip_name(struct parser *parser)
{
	size_t length = read_length(parser);

	parser->at += length;
}

static bool take(struct parser *parser, const char *prefix)
{
	if (!text_starts_with(parser->at, prefix))
		return false;
	parser->at += strlen(prefix);
	return true;
}

static struct abi_type read_scalar(struct parser *parser)
{
	static const struct {
		const char *code;
		uint8_t number, size;
	} scalars[] = {
		{"c", NUMBER_SIGNED, 1},   {"a", NUMBER_SIGNED, 1},   {"h", NUMBER_UNSIGNED, 1},
		{"b", NUMBER_UNSIGNED, 1}, {"s", NUMBER_SIGNED, 2},   {"t", NUMBER_UNSIGNED, 2},
		{"i", NUMBER_SIGNED, 4},   {"j", NUMBER_UNSIGNED, 4}, {"l", NUMBER_SIGNED, 8},
		{"m", NUMBER_UNSIGNED, 8}, {"Dh", NUMBER_FLOAT, 2},   {"f", NUMBER_FLOAT, 4},
		{"d", NUMBER_FLOAT, 8},
	};

	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++)
		if (take(parser, scalars[i].code))
			return (struct abi_type){scalars[i].number, scalars[i].size, 1, false};
	parser->at += *parser->at != '\0';
	return (struct abi_type){0};
}

static struct abi_type read_type(struct parser *parser)
{
	struct abi_type type = {0};

	if (take(parser, "S")) {
		size_t index = *parser->at == '_' ? 0 : read_length(parser) + 1;

		take(parser, "_");
		return index < parser->n_seen ? parser->seen[index] : type;
	}
	if (take(parser, "P")) {
		type = read_type(parser);
		type.is_pointer = true;
	} else if (take(parser, "U7_Atomic")) {
		type = read_type(parser);
	} else if (*parser->at && strchr("UrVK", *parser->at)) {
		if (take(parser, "U"))
			skip_name(parser);
		parser->at += strspn(parser->at, "rVK");
		type = read_type(parser);
	} else if (take(parser, "Dv")) {
		char *end;
		uint8_t lanes = strtoul(parser->at, &end, 10);

		parser->at = end;
		take(parser, "_");
		type = read_scalar(parser);
		type.lanes = lanes;
	} else if (isdigit((unsigned char)*parser->at)) {
		skip_name(parser);
	} else {
		return read_scalar(parser);
	}
	if (parser->n_seen < MAX_SUBSTITUTIONS)
		parser->seen[parser->n_seen++] = type;
	return type;
}

struct signature signature_parse(const char *mangled)
{
	struct parser parser = {.at = mangled};
	struct signature signature = {0};
	size_t length;

	if (!take(&parser, "_Z")) {
		snprintf(signature.name, sizeof(signature.name), "%s",
			 mangled + strspn(mangled, "_"));
		return signature;
	}
	length = read_length(&parser);
	snprintf(signature.name, sizeof(signature.name), "%.*s", (int)length, parser.at);
	parser.at += length;
	for (size_t i = 0; i < MAX_PARAMETERS && *parser.at; i++)
		signature.types[i] = read_type(&parser);
	return signature;
}

bool signature_is_in_runtime(const struct signature *signature)
{
	static const char *const prefixes[] = {
#define BUILTIN(prefix, function) prefix,
#include "testbench/sim/runtime/builtins.def"
#undef BUILTIN
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_starts_with(signature->name, prefixes[i]))
			return true;
	return false;
}
