#include "config.h"

#include "util/json-path.h"

#include "util/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *json_path(const char *path)
{
	if (!path)
		return NULL;

	char *escaped = xcalloc(strlen(path) + 1, 3), *end = escaped;

	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		end += snprintf(end, 4, *c == '%' || *c > 127 ? "%%%02x" : "%c", *c);

	json_t *value = json_string(escaped);

	free(escaped);
	return value;
}

char *json_path_value(const json_t *value)
{
	char *path = xstrdup(json_string_value(value)), *end = path;

	if (!path)
		return NULL;
	for (const char *c = path; *c; c++) {
		if (c[0] == '%' && c[1] && c[2]) {
			*end++ = (char)strtol((char[]){c[1], c[2], '\0'}, NULL, 16);
			c += 2;
		} else {
			*end++ = *c;
		}
	}
	*end = '\0';
	return path;
}
