#include "config.h"

#include "testbench/vector/paths.h"

#include "util/file.h"
#include "util/plain-file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

char *path_relative(const char *target, const char *folder)
{
	char *from = text_format("%s/", folder), *to = text_format("%s/", target),
	     *path = xstrdup("");
	size_t shared = 0;

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		shared = from[i] == '/' ? i + 1 : shared;
	for (const char *slash = from + shared; (slash = strchr(slash, '/')); slash++)
		text_append(&path, "../");
	text_append(&path, "%s", to + shared);
	if (shared <= 1)
		text_replace(&path, "%s", target);
	else if (!*path)
		text_replace(&path, ".");
	else
		path[strlen(path) - 1] = '\0';
	free(from);
	free(to);
	return path;
}

char *path_normalize(const char *path)
{
	char *normal = path_absolute(path);

	path_simplify(normal);
	return normal;
}
