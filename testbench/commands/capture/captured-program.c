#include "config.h"

#include "testbench/commands/capture/captured-program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct assembler {
	struct workspace *workspace;
	struct vector_program *program;
	char *root; /* stands for / in the copies of the headers */
	char *options;
};

static struct build_record_part *read_parts(struct workspace *workspace, struct blob build_record,
					    size_t *count)
{
	size_t size = 0;
	void *parts = workspace_read(workspace, build_record, &size);

	*count = parts ? size / sizeof(struct build_record_part) : 0;
	return parts;
}

static void copy_file(const struct assembler *assembler, const char *path, const char *name,
		      const char *text)
{
	char *copy = text_format("%s%s%s", assembler->root, path, name);

	if (access(copy, F_OK) < 0)
		workspace_write(assembler->workspace, copy, text);
	free(copy);
}

/* Version control would drop an empty folder, which "../x.h" needs all the same. */
static void add_folder(const struct assembler *assembler, const char *path)
{
	struct vector_program *program = assembler->program;

	copy_file(assembler, path, "/.keep", "");
	*PUSH(program->include_dirs, program->n_include_dirs) =
		text_format("%s%s", assembler->root, strcmp(path, "/") == 0 ? "" : path);
}

static bool add_header(struct vector_program *program, const char *name, const char *text)
{
	for (size_t i = 0; i < program->n_headers; i++) {
		if (strcmp(program->headers[i].name, name) == 0)
			return strcmp(program->headers[i].text, text) == 0;
	}
	*PUSH(program->headers, program->n_headers) =
		(struct vector_source){.name = xstrdup(name), .text = xstrdup(text)};
	return true;
}

static bool add_part(struct assembler *assembler, const struct build_record_part *part,
		     const char *label, const char *contents, size_t size)
{
	struct vector_program *program = assembler->program;

	switch (part->kind) {
	case PART_SOURCE:
		*PUSH(program->sources, program->n_sources) = (struct vector_source){
			.text = xstrdup(contents), .options = xstrdup(label)};
		return true;
	case PART_HEADER:
		return add_header(program, label, contents);
	case PART_FILE:
		copy_file(assembler, label, "", contents);
		return true;
	case PART_FOLDER:
		add_folder(assembler, label);
		return true;
	case PART_OPTIONS:
		text_replace(&assembler->options, "%s", contents);
		return true;
	default:
		if (program->blob)
			return false;
		program->blob = xmemdup(contents, size);
		program->blob_size = size;
		program->blob_is_spirv = part->kind == PART_SPIRV;
		return true;
	}
}

/* The options of a one-step build go to its unit. Those of a link would bind the others too. */
static bool place_options(const struct assembler *assembler, size_t first_source, bool as_units)
{
	struct vector_program *program = assembler->program;
	const char *options = assembler->options;

	if (!as_units) {
		program->options = xstrdup(options);
		return true;
	}
	if (program->blob || first_source == program->n_sources)
		return false;
	if (program->sources[first_source].options)
		return !options;
	program->sources[first_source].options = xstrdup(options ? options : "");
	return true;
}

bool build_records_clash(struct workspace *workspace, struct blob first, struct blob second)
{
	size_t n_a, n_b;
	struct build_record_part *a = read_parts(workspace, first, &n_a);
	struct build_record_part *b = read_parts(workspace, second, &n_b);
	bool clash = build_record_parts_clash(a, n_a, b, n_b);

	free(a);
	free(b);
	return clash;
}

bool build_record_add_to_program(struct workspace *workspace, struct blob build_record,
				 bool as_units, struct vector_program *program)
{
	struct assembler assembler = {
		workspace, program,
		.root = text_format("%s/data/%s", workspace->folder, blob_name(build_record).text)};
	size_t count, first_source = program->n_sources;
	struct build_record_part *parts = read_parts(workspace, build_record, &count);
	bool fits = true;

	for (size_t i = 0; fits && i < count; i++) {
		size_t size = 0;
		char *label = workspace_read(workspace, parts[i].label, NULL);
		char *contents = workspace_read(workspace, parts[i].contents, &size);

		fits = !workspace->error && add_part(&assembler, &parts[i], label, contents, size);
		free(contents);
		free(label);
	}
	fits = fits && place_options(&assembler, first_source, as_units);
	free(parts);
	free(assembler.options);
	free(assembler.root);
	return fits;
}

static bool sources_mention(const struct vector_source *sources, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++) {
		if (strstr(sources[i].text, text) ||
		    (sources[i].options && strstr(sources[i].options, text)))
			return true;
	}
	return false;
}

bool program_mentions(const struct vector_program *program, const char *text)
{
	return sources_mention(program->sources, program->n_sources, text) ||
	       sources_mention(program->headers, program->n_headers, text) ||
	       (program->options && strstr(program->options, text));
}

bool build_record_mentions(struct workspace *workspace, struct blob build_record, const char *text)
{
	size_t count;
	struct build_record_part *parts = read_parts(workspace, build_record, &count);
	bool found = false;

	for (size_t i = 0; !found && i < count; i++) {
		size_t size;
		char *contents = workspace_read(workspace, parts[i].contents, &size);

		found = contents && memmem(contents, size, text, strlen(text));
		free(contents);
	}
	free(parts);
	return found;
}
