#include "config.h"

#include "testbench/vector/import/oclgrind-arg.h"

#include "testbench/vector/source/description.h"
#include "util/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n\f\v"

/* What stands between < and >. */
struct header {
	const struct type *type;
	char *size, *fill, *range;
	bool dump, hex, noinit, null, ro, wo;
};

const char *oclgrind_take_word(struct oclgrind_script *script)
{
	const char *at = script->rest;
	size_t length;

	while (*at && strchr(SPACES "#", *at)) {
		script->rest_line += *at == '\n' || (*at == '\r' && at[1] != '\n');
		at += *at == '#' ? strcspn(at, "\r\n") : 1;
	}
	length = *at == '<' || *at == '>' ? 1 : strcspn(at, SPACES "#<>");
	if (length || !script->line)
		script->line = length ? script->rest_line : 1;
	script->rest = at + length;
	free(script->word);
	script->word = must(strndup(at, length));
	return script->word;
}

bool oclgrind_parse_size(const char *word, size_t *size)
{
	errno = 0;
	*size = strtoull(word, NULL, 10);
	return *word && !word[strspn(word, "0123456789")] && !errno;
}

static int read_header_word(struct oclgrind_script *script, struct header *header)
{
	const struct {
		const char *name;
		bool *flag;
		char **value;
	} keys[] = {
		{"dump", .flag = &header->dump},     {"hex", .flag = &header->hex},
		{"noinit", .flag = &header->noinit}, {"null", .flag = &header->null},
		{"ro", .flag = &header->ro},	     {"wo", .flag = &header->wo},
		{"size", .value = &header->size},    {"fill", .value = &header->fill},
		{"range", .value = &header->range},
	};
	const char *word = script->word;
	const struct type *type = type_find(word);
	size_t length = strcspn(word, "=");

	if (type && type->n_leaves == 1) {
		if (header->type)
			return FAIL(&script->error, "the header has two types");
		header->type = type;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strlen(keys[i].name) != length || !text_starts_with(word, keys[i].name))
			continue;
		if (keys[i].flag && word[length])
			return FAIL(&script->error, "'%s' takes no value", keys[i].name);
		if (keys[i].value && (!word[length] || !word[length + 1]))
			return FAIL(&script->error, "write %s=VALUE, without spaces", keys[i].name);
		if (keys[i].value && *keys[i].value)
			return FAIL(&script->error, "the header has '%s' twice", keys[i].name);
		if (keys[i].flag)
			*keys[i].flag = true;
		else
			*keys[i].value = xstrdup(word + length + 1);
		return 0;
	}
	return FAIL(
		&script->error,
		"unknown word '%.40s' in the header; it takes a scalar type, size=, fill=, range=, noinit, null, dump, hex, ro and wo",
		word);
}

static int read_header(struct oclgrind_script *script, struct header *header)
{
	int line;

	if (!*oclgrind_take_word(script))
		return FAIL(&script->error, "the file ends before its header, such as <size=4>");
	if (*script->word != '<')
		return FAIL(&script->error, "expected a header such as <size=4>, not '%.40s'",
			    script->word);
	line = script->line;
	while (*oclgrind_take_word(script) && script->line == line) {
		if (*script->word == '>')
			return 0;
		if (read_header_word(script, header) < 0)
			return -1;
	}
	script->line = line;
	return FAIL(&script->error, "the header has no '>' on its line");
}

/* @return NULL, or what is wrong */
static const char *check_header(const struct header *header, cl_kernel_arg_address_qualifier space)
{
	bool is_global = space == CL_KERNEL_ARG_ADDRESS_GLOBAL;

	if ((header->noinit || header->null || header->dump) && !is_global &&
	    space != CL_KERNEL_ARG_ADDRESS_CONSTANT)
		return "'noinit', 'null' and 'dump' are only for global and constant pointers";
	if ((header->ro || header->wo) && !is_global)
		return "'ro' and 'wo' are only for global pointers";
	if (header->ro && header->wo)
		return "'ro' and 'wo' exclude each other";
	if (header->noinit + !!header->fill + !!header->range > 1)
		return "'noinit', 'fill' and 'range' exclude each other";
	if (header->null &&
	    (header->size || header->fill || header->range || header->noinit || header->dump))
		return "'null' goes with no size, contents or 'dump'";
	return header->null || header->size ? NULL : "the header has no size=BYTES";
}

/* The scalar in a type such as "float4*". @return NULL for a struct or a typedef */
static const struct type *find_scalar(const char *spelling)
{
	const struct type *type = strcmp(spelling, "void*") == 0
					  ? type_find("uchar")
					  : description_find_built_in(spelling);

	return type ? type_of(type->leaves[0].scalar, 1) : NULL;
}

/* A leading 0 is no octal. As in C, -1 fits an unsigned type; and hexadecimal gives the bits. */
static const char *parse_integer(enum scalar scalar, bool is_hex, const char *word, void *at)
{
	uint64_t largest = UINT64_MAX >> (64 - 8 * scalar_size(scalar));
	bool is_negative = *word == '-';
	uint64_t bits;
	char *end;

	errno = 0;
	bits = strtoull(word, &end, is_hex ? 16 : 10);
	if (end == word || *end)
		return is_hex	     ? "is not a hexadecimal number"
		       : *end == 'x' ? "is hexadecimal, but the header has no 'hex'"
				     : "is not a whole number";
	if (is_negative)
		largest = largest / 2 + 1;
	else if (scalar_is_signed(scalar) && !is_hex)
		largest /= 2;
	if (errno || (is_negative ? -bits : bits) > largest)
		return "does not fit the type";
	scalar_set_bits(scalar, at, bits);
	return NULL;
}

static const char *parse_float(enum scalar scalar, const char *word, void *at)
{
	char *end;
	long double value = scalar == SCALAR_DOUBLE ? strtod(word, &end) : strtof(word, &end);

	if (end == word || *end || strpbrk(word, "xX"))
		return "is not a decimal number";
	if (!strpbrk(word, "nN") && (isinf(value) || !scalar_holds(scalar, value)))
		return "does not fit the type";
	scalar_set(scalar, at, value);
	return NULL;
}

static int parse_number(struct oclgrind_script *script, const struct header *header,
			const char *word, void *at)
{
	enum scalar scalar = header->type->leaves[0].scalar;
	const char *problem = scalar_is_float(scalar)
				      ? parse_float(scalar, word, at)
				      : parse_integer(scalar, header->hex, word, at);

	if (!problem)
		return 0;
	return FAIL(&script->error, "the %s '%.40s' %s%s", header->type->name, word, problem,
		    strpbrk(word, ",;")
			    ? "; put spaces between numbers, and a point before decimals"
			    : "");
}

static int read_values(struct oclgrind_script *script, const struct header *header,
		       struct array *array)
{
	for (size_t i = 0; i < array->count; i++) {
		int line = script->line;
		const char *word = oclgrind_take_word(script);

		if (!*word || *word == '<') {
			script->line = line;
			return FAIL(&script->error,
				    "%zu value%s given, but size=%zu takes %zu of %s", i,
				    text_plural(i), array_bytes(array), array->count,
				    array->type->name);
		}
		if (parse_number(script, header, word,
				 (char *)array->data + i * array->type->size) < 0)
			return -1;
	}
	return 0;
}

static int read_fill(struct oclgrind_script *script, const struct header *header,
		     struct array *array)
{
	char value[sizeof(uint64_t)];

	if (parse_number(script, header, header->fill, value) < 0)
		return -1;
	for (size_t i = 0; i < array->count; i++)
		memcpy((char *)array->data + i * array->type->size, value, array->type->size);
	return 0;
}

/* Floats are added up in their own type, as Oclgrind does, so their errors add up too. */
static int read_range(struct oclgrind_script *script, const struct header *header,
		      struct array *array)
{
	enum scalar scalar = array->type->leaves[0].scalar;
	char *rest = header->range, bytes[sizeof(uint64_t)];
	long double parts[3], count, value;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const char *word = strsep(&rest, ":");

		if (!word || (i == 2 && rest))
			return FAIL(&script->error, "write range=START:STEP:END");
		if (parse_number(script, header, word, bytes) < 0)
			return -1;
		parts[i] = scalar_get(scalar, bytes);
		if (i == 1 && *word == '-' && !scalar_is_float(scalar) && parts[i] > 0)
			parts[i] -= ldexpl(1, 8 * (int)array->type->size);
	}
	count = parts[1] != 0 ? (parts[2] - parts[0]) / parts[1] + 1 : INFINITY;
	if (!(fabsl(count - (long double)array->count) <= (scalar_is_float(scalar) ? 0.25 : 0)))
		return FAIL(&script->error,
			    "the range has %.9Lg values, but size=%zu takes %zu of %s", count,
			    array_bytes(array), array->count, array->type->name);
	value = parts[0];
	for (size_t i = 0; i < array->count; i++) {
		void *at = (char *)array->data + i * array->type->size;

		scalar_set(scalar, at, value);
		value = scalar_get(scalar, at) + parts[1];
	}
	return 0;
}

static int read_contents(struct oclgrind_script *script, const struct header *header,
			 size_t max_bytes, struct oclgrind_arg *arg)
{
	struct array *array = &arg->array;

	if (arg->size % header->type->size)
		return FAIL(&script->error, "size=%zu is not a multiple of the %zu bytes of %s",
			    arg->size, header->type->size, header->type->name);
	if (arg->size > max_bytes)
		return FAIL(&script->error, "size=%zu takes the file over its size limit",
			    arg->size);
	*array = (struct array){.type = header->type, .count = arg->size / header->type->size};
	if (header->noinit)
		return 0;
	array->data = xcalloc(array->count, array->type->size);
	if (header->fill)
		return read_fill(script, header, array);
	return header->range ? read_range(script, header, array)
			     : read_values(script, header, array);
}

static int apply_header(struct oclgrind_script *script, struct header *header,
			const struct clrig_parameter *parameter, size_t max_bytes,
			struct oclgrind_arg *arg)
{
	const char *problem = check_header(header, parameter->address);

	*arg = (struct oclgrind_arg){
		.kind = CLRIG_ARG_NULL, .is_dumped = header->dump, .line = script->line};
	if (problem)
		return FAIL(&script->error, "%s", problem);
	if (header->null)
		return 0;
	if (!oclgrind_parse_size(header->size, &arg->size))
		return FAIL(&script->error, "size takes a number of bytes, not '%.40s'",
			    header->size);
	if (parameter->address == CL_KERNEL_ARG_ADDRESS_LOCAL) {
		arg->kind = CLRIG_ARG_LOCAL;
		return 0;
	}
	arg->kind = parameter->address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? CLRIG_ARG_VALUE
									: CLRIG_ARG_BUFFER;
	if (header->ro || header->wo)
		arg->access = header->ro ? CLRIG_ACCESS_READ : CLRIG_ACCESS_WRITE;
	if (!header->type)
		header->type = find_scalar(parameter->type);
	if (!header->type)
		return FAIL(
			&script->error,
			"its type is %.80s, so the header must name that of the values, as in <size=%zu uchar>",
			parameter->type, arg->size);
	return read_contents(script, header, max_bytes, arg);
}

int oclgrind_arg_read(struct oclgrind_script *script, const struct clrig_parameter *parameter,
		      size_t max_bytes, struct oclgrind_arg *arg)
{
	struct header header = {0};
	int rc;

	if (strcmp(parameter->type, "sampler_t") == 0 ||
	    parameter->access != CL_KERNEL_ARG_ACCESS_NONE)
		return FAIL(&script->error, "a .sim file cannot describe an argument of type %.80s",
			    parameter->type);
	rc = read_header(script, &header);
	if (rc == 0)
		rc = apply_header(script, &header, parameter, max_bytes, arg);
	free(header.size);
	free(header.fill);
	free(header.range);
	return rc;
}
