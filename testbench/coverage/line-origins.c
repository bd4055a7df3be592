/*
 * Searching files is slow, so each line is first looked for where the one before it leads, and the
 * first at its own number in the likeliest file. A line that is in no file stays in the source,
 * which then counts as a file of its own.
 */
#include "config.h"

#include "testbench/coverage/line-origins.h"

#include "testbench/finding/source-search.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A string in a host's source may take more lines there, or fewer. */
#define MAX_DRIFT 8
/* Searches in vain: for one source, and for all, as in a program that generates thousands. */
#define MAX_MISSES 3
#define MAX_MISSES_IN_ALL 48

struct origin {
	struct covered_file *file; /* NULL until it is asked for */
	unsigned int line;
};

struct line_origins {
	struct code_coverage *coverage;
	const struct kernel_source *source;
	const char *name;
	struct covered_file *text; /* the source's lines; in no coverage */
	struct covered_file *rest; /* for lines that are in no file, once there is one */
	struct origin *known;	   /* by line */

	struct covered_file *file; /* of the latest line that was found, or NULL */
	unsigned int offset;	   /* of that line there, modulo 2^32 */
	unsigned int misses;
};

static void go_to(struct line_origins *origins, const char *path, unsigned int offset)
{
	origins->file = code_coverage_open_file(origins->coverage, PART_KERNELS, path);
	origins->offset = offset;
}

struct line_origins *line_origins_new(struct code_coverage *coverage,
				      const struct kernel_source *source, const char *name)
{
	struct line_origins *origins = xmalloc(sizeof(*origins));
	char *likeliest = kernel_source_guess_path(source, name);

	*origins = (struct line_origins){coverage, source, name,
					 .text = xcalloc(1, sizeof(*origins->text))};
	covered_file_set_text(origins->text, source->text);
	origins->known = xcalloc(origins->text->n_lines + 1, sizeof(*origins->known));
	if (likeliest)
		go_to(origins, likeliest, 0);
	free(likeliest);
	return origins;
}

void line_origins_free(struct line_origins *origins)
{
	covered_file_free(origins->text);
	free(origins->known);
	free(origins);
}

static bool agrees(const struct line_origins *origins, unsigned int line, unsigned int offset)
{
	return source_line_is_within(covered_file_get_line(origins->text, line),
				     covered_file_get_line(origins->file, line + offset));
}

/* Any one line may be in a file by chance, or differ because the host filled something in. */
static bool mostly_agrees(const struct line_origins *origins, unsigned int line)
{
	int balance = 0;

	for (unsigned int each = line; each < line + MAX_DRIFT; each++)
		if (!source_line_is_blank(covered_file_get_line(origins->text, each)))
			balance += agrees(origins, each, origins->offset) ? 1 : -1;
	return balance > 0;
}

static bool follow(struct line_origins *origins, unsigned int line)
{
	if (agrees(origins, line, origins->offset) || mostly_agrees(origins, line))
		return true;
	for (unsigned int drift = 1; drift <= 2 * MAX_DRIFT; drift++) {
		unsigned int offset =
			origins->offset + (drift % 2 ? (drift + 1) / 2 : -(drift / 2));

		if (agrees(origins, line, offset)) {
			origins->offset = offset;
			return true;
		}
	}
	return agrees(origins, line - 1, origins->offset);
}

static bool search(struct line_origins *origins, unsigned int line)
{
	static unsigned int misses_in_all;
	unsigned int line_in_file;
	char *path =
		origins->misses >= MAX_MISSES
			? NULL
			: kernel_source_find_line(origins->source, line,
						  misses_in_all < MAX_MISSES_IN_ALL, &line_in_file);

	if (!path) {
		misses_in_all += origins->misses++ < MAX_MISSES;
		return false;
	}
	go_to(origins, path, line_in_file - line);
	free(path);
	return true;
}

static bool find_function(struct line_origins *origins, unsigned int line)
{
	bool is_there = origins->file && agrees(origins, line, origins->offset);

	if ((is_there && mostly_agrees(origins, line)) || search(origins, line) || is_there)
		return true;
	origins->file = NULL;
	return false;
}

static struct origin find(struct line_origins *origins, unsigned int line, bool starts_function)
{
	/* #line may name a file of which the program has no text. */
	bool is_unknown = !*covered_file_get_line(origins->text, line);

	if (is_unknown	      ? origins->file != NULL
	    : starts_function ? find_function(origins, line)
			      : origins->file && follow(origins, line)) {
		origins->file->is_embedded |=
			origins->offset && origins->file->n_lines > origins->text->n_lines;
		return (struct origin){origins->file, line + origins->offset};
	}
	if (!origins->rest)
		origins->rest = code_coverage_open_text(
			origins->coverage, *origins->name ? basename(origins->name) : "source",
			origins->source->text);
	return (struct origin){origins->rest, line};
}

struct covered_file *line_origins_find(struct line_origins *origins, unsigned int *line,
				       bool starts_function)
{
	struct origin unlisted = {0};
	struct origin *origin = *line < origins->text->n_lines ? &origins->known[*line] : &unlisted;

	if (!origin->file)
		*origin = find(origins, *line, starts_function);
	*line = origin->line;
	return origin->file;
}
