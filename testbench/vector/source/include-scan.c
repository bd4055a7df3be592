#include "config.h"

#include "testbench/vector/source/include-scan.h"

#include "testbench/vector/bounds.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define BOM "\xef\xbb\xbf"

char *includes_normalize(const char *path)
{
	char *parts = path_absolute(path);
	char *normal = xcalloc(strlen(parts) + 2, 1);
	char *end = normal, *rest;

	for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
		if (strcmp(part, "..") == 0) {
			while (end > normal && *--end != '/')
				continue;
		} else if (strcmp(part, ".") != 0) {
			*end++ = '/';
			end = stpcpy(end, part);
		}
	}
	*end = '\0';
	if (end == normal)
		memcpy(normal, "/", 2);
	free(parts);
	return normal;
}

/* @return whether @p dir holds the file. */
static bool add_file(struct includes *includes, const char *dir, const char *name)
{
	char *spelt = text_format("%s/%s", dir, name);
	char *path = includes_normalize(spelt);
	bool known = false;

	for (size_t i = 0; i < includes->count && !known; i++)
		known = strcmp(includes->files[i].path, path) == 0;

	char *text = known ? NULL : file_read(spelt, LIMIT_TEXT_FILE, NULL);

	if (text)
		*PUSH(includes->files, includes->count) = (struct included_file){path, text};
	else
		free(path);
	free(spelt);
	return known || text;
}

/* @return what follows "#include" on this line, or NULL. */
static const char *include_operand(const char *line)
{
	line += strspn(line, BLANKS);
	if (*line++ != '#')
		return NULL;
	line += strspn(line, BLANKS);
	if (!text_starts_with(line, "include"))
		return NULL;
	line += strlen("include");
	return line + strspn(line, BLANKS);
}

static void follow(struct includes *includes, const struct vector_program *program,
		   const char *operand, const char *own_dir)
{
	if (*operand != '"' && *operand != '<') {
		includes->incomplete = true;
		return;
	}

	char *name = text_format("%.*s", (int)strcspn(operand + 1, "\">\r\n"), operand + 1);
	bool found = own_dir && *operand == '"' && add_file(includes, own_dir, name);

	for (size_t i = 0; i < program->n_include_dirs && !found; i++)
		found = add_file(includes, program->include_dirs[i], name);
	free(name);
}

static void scan(struct includes *includes, const struct vector_program *program, const char *text,
		 const char *own_dir)
{
	if (text_starts_with(text, BOM))
		text += strlen(BOM);
	for (; *text; text += strspn(text, "\r\n")) {
		const char *operand = include_operand(text);

		if (operand)
			follow(includes, program, operand, own_dir);
		text += strcspn(text, "\r\n");
	}
}

void includes_find(const struct vector_program *program, struct includes *includes)
{
	*includes = (struct includes){0};
	for (size_t i = 0; i < program->n_sources; i++)
		scan(includes, program, program->sources[i].text, NULL);
	for (size_t i = 0; i < program->n_headers; i++)
		scan(includes, program, program->headers[i].text, NULL);
	for (size_t i = 0; i < includes->count; i++) {
		char *dir = path_dir(includes->files[i].path);

		scan(includes, program, includes->files[i].text, dir);
		free(dir);
	}
}

void includes_clear(struct includes *includes)
{
	for (size_t i = 0; i < includes->count; i++) {
		free(includes->files[i].path);
		free(includes->files[i].text);
	}
	free(includes->files);
	*includes = (struct includes){0};
}
