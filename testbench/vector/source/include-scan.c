#include "config.h"

#include "testbench/vector/source/include-scan.h"

#include "testbench/vector/bounds.h"
#include "testbench/vector/paths.h"
#include "util/directive-scan.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* @return whether @p dir holds the file. */
static bool add_file(struct includes *includes, const char *dir, const char *name)
{
	char *spelt = text_format("%s/%s", dir, name);
	char *path = path_normalize(spelt);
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

static void follow(struct includes *includes, const struct vector_program *program,
		   const struct directive *directive, const char *own_dir)
{
	char *name = must(strndup(directive->file_name, directive->file_name_length));
	bool found = own_dir && directive->is_quoted && add_file(includes, own_dir, name);

	for (size_t i = 0; i < program->n_include_dirs && !found; i++)
		found = add_file(includes, program->include_dirs[i], name);
	free(name);
}

static void scan(struct includes *includes, const struct vector_program *program, const char *text,
		 const char *own_dir)
{
	for (struct directive directive = {.at = text}; directive_find_next(&directive);) {
		if (!directive.starts_line || directive.kind == DIRECTIVE_DEFINE ||
		    directive.kind == DIRECTIVE_IMPORT)
			continue;
		if (directive.kind == DIRECTIVE_INCLUDE_NEXT || !directive.file_name)
			includes->incomplete = true;
		else
			follow(includes, program, &directive, own_dir);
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

bool program_may_mention(const struct vector_program *program, const char *text)
{
	struct includes includes;

	includes_find(program, &includes);

	bool found = includes.incomplete || strstr(program->options ?: "", text);

	for (size_t i = 0; i < program->n_sources; i++)
		found |= strstr(program->sources[i].text, text) ||
			 strstr(program->sources[i].options ?: "", text);
	for (size_t i = 0; i < program->n_headers; i++)
		found |= strstr(program->headers[i].text, text) != NULL;
	for (size_t i = 0; i < includes.count; i++)
		found |= strstr(includes.files[i].text, text) != NULL;
	includes_clear(&includes);
	return found;
}
