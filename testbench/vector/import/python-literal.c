#include "config.h"

#include "testbench/vector/import/python-literal.h"

#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 64

static json_t *parse_value(const char **at, int depth);

static bool take(const char **at, const char *token)
{
	*at += strspn(*at, " \t\r\n");
	if (!text_starts_with(*at, token))
		return false;
	*at += strlen(token);
	return true;
}

/* Escapes are stepped over, not decoded: no name that OpenCL C accepts needs one. */
static json_t *parse_string(const char **at)
{
	const char *start = *at + 1, *end = start;

	for (; *end != **at; end++) {
		if (*end == '\\')
			end++;
		if (!*end)
			return NULL;
	}
	*at = end + 1;
	return must(json_stringn_nocheck(start, (size_t)(end - start)));
}

static json_t *parse_integer(const char **at)
{
	char *end;

	errno = 0;
	long long value = strtoll(*at, &end, 10);

	if (errno)
		return NULL;
	*at = end + (*end == 'L'); /* Python 2's long */
	return must(json_integer(value));
}

static bool parse_member(const char **at, int depth, json_t *container)
{
	json_t *first = parse_value(at, depth);

	if (json_is_array(container))
		return json_array_append_new(container, first) == 0;

	bool added = json_is_string(first) && take(at, ":") &&
		     json_object_set_new(container, json_string_value(first),
					 parse_value(at, depth)) == 0;

	json_decref(first);
	return added;
}

static json_t *parse_members(const char **at, int depth, json_t *container, const char *close)
{
	bool separated = true;

	while (!take(at, close)) {
		if (!separated || !parse_member(at, depth + 1, container)) {
			json_decref(container);
			return NULL;
		}
		separated = take(at, ",");
	}
	return container;
}

static json_t *parse_value(const char **at, int depth)
{
	if (depth > MAX_DEPTH)
		return NULL;
	if (take(at, "{"))
		return parse_members(at, depth, must(json_object()), "}");
	if (take(at, "["))
		return parse_members(at, depth, must(json_array()), "]");
	if (take(at, "("))
		return parse_members(at, depth, must(json_array()), ")");
	if (take(at, "True"))
		return json_true();
	if (take(at, "False"))
		return json_false();
	if (**at == '\'' || **at == '"')
		return parse_string(at);
	return isdigit((unsigned char)**at) ? parse_integer(at) : NULL;
}

json_t *python_literal_parse(const char *text)
{
	json_t *value = parse_value(&text, 0);

	if (!text[strspn(text, " \t\r\n")])
		return value;
	json_decref(value);
	return NULL;
}
