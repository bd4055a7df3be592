#include "config.h"

#include "testbench/vector/yaml/reader.h"

#include "testbench/vector/text-file.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PROGRAM_FORMS "source|sources text units binary spirv"

/* A string, or a list of them. @return NULL when @p node is; the pool owns the result */
static char *read_options(struct reader *reader, const struct node *node)
{
	char *options = NULL;

	for (size_t i = 0; i < list_count(node); i++)
		read_text(reader, list_item(node, i));
	for (size_t i = 0; i < list_count(node); i++)
		text_append(&options, "%s%s", i ? " " : "", list_item(node, i)->text);
	/* YAML's block styles leave line ends, where compilers expect spaces. */
	for (char *at = options; at && (at = strchr(at, '\n'));)
		*at = ' ';
	return pool_own(&reader->pool, options);
}

static void read_source_file(struct reader *reader, const struct node *node,
			     struct vector_source *source)
{
	char *error = NULL;
	size_t size;

	source->path = xstrdup(read_path(reader, node));
	source->text = text_file_read(source->path, &size, &error);
	if (!source->text)
		refuse(reader, node, "cannot read %s: %s", source->path,
		       (char *)pool_own(&reader->pool, error));
	reader_spend(reader, node, size);
}

static void read_source_text(struct reader *reader, const struct node *node,
			     struct vector_source *source)
{
	source->text = xstrdup(read_text(reader, node));
	reader_spend(reader, node, strlen(source->text));
}

/* A unit or a header: a file's name, or a mapping with @p keys. */
static void read_part(struct reader *reader, const struct node *node, const char *keys,
		      struct vector_source *source)
{
	if (node->kind == NODE_SCALAR) {
		read_source_file(reader, node, source);
		return;
	}
	check_keys(reader, node, "a source", keys);
	if (strcmp(which_key(reader, node, "source text"), "text") == 0)
		read_source_text(reader, map_get(node, "text"), source);
	else
		read_source_file(reader, map_need(reader, node, "source"), source);
	source->options = xstrdup(read_options(reader, map_get(node, "options")));
}

static void read_units(struct reader *reader, const struct node *node,
		       struct vector_program *program)
{
	if (!list_count(node))
		refuse(reader, node, "the program has no source");
	for (size_t i = 0; i < list_count(node); i++)
		read_part(reader, list_item(node, i), "source text options",
			  PUSH(program->sources, program->n_sources));
}

static void read_headers(struct reader *reader, const struct node *node,
			 struct vector_program *program)
{
	check_map(reader, node, "'headers'");
	for (size_t i = 0; i < node_count_pairs(node); i++) {
		struct vector_source *header = PUSH(program->headers, program->n_headers);

		header->name = xstrdup(node_key(node, i)->text);
		read_part(reader, node_value(node, i), "source text", header);
	}
}

/* @return whether @p path is a folder. */
static bool add_include_dir(struct vector_program *program, const char *path)
{
	char *dir = realpath(path, NULL);
	struct stat info;
	bool is_folder = dir && stat(dir, &info) == 0 && S_ISDIR(info.st_mode);
	bool wanted = is_folder;

	for (size_t i = 0; wanted && i < program->n_include_dirs; i++)
		wanted = strcmp(program->include_dirs[i], dir) != 0;
	if (wanted)
		*PUSH(program->include_dirs, program->n_include_dirs) = dir;
	else
		free(dir);
	return is_folder;
}

/* The compiler would look for a relative -I folder in the working directory, not by the vector. */
static void add_option_dirs(struct reader *reader, const char *options,
			    struct vector_program *program)
{
	char *words = pool_own(&reader->pool, xstrdup(options ? options : "")), *word, *rest;

	for (word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		const char *dir;

		if (!text_starts_with(word, "-I"))
			continue;
		dir = word[2] ? word + 2 : strtok_r(NULL, " ", &rest);
		if (dir && dir[0] != '/')
			add_include_dir(program,
					pool_own(&reader->pool, path_beside(reader->path, dir)));
	}
}

static void read_include_dirs(struct reader *reader, const struct node *node,
			      struct vector_program *program)
{
	bool takes_own_folders = !node || list_count(node);

	for (size_t i = 0; i < list_count(node); i++) {
		const char *path = read_path(reader, list_item(node, i));

		if (!add_include_dir(program, path))
			refuse(reader, list_item(node, i), "there is no folder %s", path);
	}
	add_option_dirs(reader, program->options, program);
	for (size_t i = 0; i < program->n_sources; i++) {
		const struct vector_source *source = &program->sources[i];

		add_option_dirs(reader, source->options, program);
		if (takes_own_folders)
			add_include_dir(program, pool_own(&reader->pool,
							  path_dir(source->path ? source->path
										: reader->path)));
	}
}

static void read_blob(struct reader *reader, const struct node *node, const char *form,
		      struct vector_program *program)
{
	const struct node *file = map_get(node, form);

	if (list_count(map_get(node, "include")) || map_get(node, "headers"))
		refuse(reader, node, "'%s' goes with neither 'include' nor 'headers'", form);
	program->blob = pool_take(&reader->pool, read_file(reader, file, &program->blob_size));
	program->blob_is_spirv = strcmp(form, "spirv") == 0;
	if (!program->blob_size)
		refuse(reader, file, "%s is empty", file->text);
	reader_spend(reader, file, program->blob_size);
}

void read_program(struct reader *reader, const struct node *node)
{
	struct vector_program *program = &reader->vector->program;
	const char *form = which_key(reader, node, PROGRAM_FORMS);

	program->line = node->line;
	if (node->kind != NODE_SCALAR)
		check_keys(reader, node, "'program'", PROGRAM_FORMS " options include headers");
	program->options = xstrdup(read_options(reader, map_get(node, "options")));
	if (strcmp(form, "binary") == 0 || strcmp(form, "spirv") == 0) {
		read_blob(reader, node, form, program);
		return;
	}

	if (node->kind == NODE_SCALAR)
		read_units(reader, node, program);
	else if (!form[0])
		refuse(reader, node, "'program' needs one of: source text units binary spirv");
	else if (strcmp(form, "text") == 0)
		read_source_text(reader, map_get(node, form),
				 PUSH(program->sources, program->n_sources));
	else
		read_units(reader, map_get(node, form), program);
	if (map_get(node, "headers"))
		read_headers(reader, map_get(node, "headers"), program);
	read_include_dirs(reader, map_get(node, "include"), program);
}
