/*
 * Lines are compared without what a string literal adds or changes: blanks, quotes and escapes. A
 * place scores by how much of the source around the line it has too, so the right one is found
 * among repeats, and in a file that only has a part of the source.
 */
#include "config.h"

#include "testbench/finding/source-search.h"

#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#define NEIGHBOURS 24 /* on each side */
/* The lines that a file may have between two of the source's, such as another branch of an #if. */
#define MAX_GAP 4
/* Characters that must agree: "i++;" alone could be anywhere. */
#define MIN_SCORE 24
/* So must two thirds of the lines around it, or else this many: a file may have a part. */
#define SURE_SCORE 160
#define MAX_FILE_BYTES (8 << 20)
#define MAX_FILES 2000
#define EXTENSIONS "{cl,ocl,opencl,clh,clc,inc,h,hpp,c,cc,cpp,cxx,py}"

/* The lines of a text that are not blank. */
struct lines {
	struct line {
		const char *text;
		unsigned int number;
	} * items;
	size_t count;
	char *storage;
};

static struct lines split(const char *text)
{
	struct lines lines = {.storage = xmalloc(strlen(text) + 1)};
	char *end = lines.storage;

	for (unsigned int number = 1; *text; number++) {
		char *start = end;

		for (; *text && *text != '\n'; text++) {
			if (*text == '\\' && text[1] && strchr("nrt", text[1]))
				text++;
			else if (!isspace((unsigned char)*text) && !strchr("\"'\\", *text))
				*end++ = *text;
		}
		text += *text != '\0';
		if (end == start)
			continue;
		*end++ = '\0';
		*PUSH(lines.items, lines.count) = (struct line){start, number};
	}
	return lines;
}

static void lines_clear(struct lines *lines)
{
	free(lines->items);
	free(lines->storage);
}

bool source_line_is_blank(const char *line)
{
	struct lines own = split(line);
	bool is_blank = !own.count;

	lines_clear(&own);
	return is_blank;
}

bool source_line_is_within(const char *line, const char *line_of_file)
{
	struct lines own = split(line), other = split(line_of_file);
	bool is_within = own.count && other.count && strstr(other.items->text, own.items->text);

	lines_clear(&other);
	lines_clear(&own);
	return is_within;
}

/* What the source's lines on one side of @p own add, if it is the file's line @p at. */
static size_t score_side(const struct lines *source, size_t own, const struct lines *file,
			 size_t at, int step)
{
	size_t score = 0;

	for (size_t n = 0; n < NEIGHBOURS && (own += (size_t)step) < source->count; n++) {
		size_t next = at;

		for (size_t gap = 0; gap <= MAX_GAP && (next += (size_t)step) < file->count;
		     gap++) {
			if (strstr(file->items[next].text, source->items[own].text)) {
				score += strlen(source->items[own].text) / (gap + 1);
				at = next;
				break;
			}
		}
	}
	return score;
}

static size_t score_place(const struct lines *source, size_t own, const struct lines *file,
			  size_t at)
{
	return strlen(source->items[own].text) + score_side(source, own, file, at, -1) +
	       score_side(source, own, file, at, 1);
}

static size_t index_of(const struct lines *lines, unsigned int number)
{
	size_t index = 0;

	while (index < lines->count && lines->items[index].number != number)
		index++;
	return index;
}

/* A line that the host puts together is found by the one before it, at @p distance 1. */
static void try_lines(struct source_search *search, const char *path, const struct lines *source,
		      const struct lines *file, size_t distance)
{
	size_t own = index_of(source, search->line);

	if (own == source->count || own < distance)
		return;
	own -= distance;

	size_t least =
		MAX(MIN_SCORE, MIN(SURE_SCORE, score_place(source, own, source, own) * 2 / 3));

	for (size_t at = 0; at + distance < file->count; at++) {
		if (!strstr(file->items[at].text, source->items[own].text))
			continue;
		if (distance && !(own + 2 < source->count && at + 2 < file->count &&
				  strstr(file->items[at + 2].text, source->items[own + 2].text)))
			continue;

		size_t score = score_place(source, own, file, at);

		if (score > search->score && score >= least) {
			text_replace(&search->path, "%s", path);
			search->line_in_file = file->items[at + distance].number;
			search->score = score;
		}
	}
}

/* Reading a pipe could take for ever. */
char *source_read(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode)
		       ? file_read(path, MAX_FILE_BYTES, NULL)
		       : NULL;
}

void source_search_file(struct source_search *search, const char *path)
{
	char *text = source_search_is_settled(search) ? NULL : source_read(path);

	if (text_equal(text, search->source)) {
		text_replace(&search->path, "%s", path);
		search->line_in_file = search->line;
		search->score = SIZE_MAX;
	} else if (text) {
		struct lines source = split(search->source), file = split(text);
		size_t own = index_of(&source, search->line);

		try_lines(search, path, &source, &file, 0);
		try_lines(search, path, &source, &file, 1);
		if (own < source.count && search->score >= score_place(&source, own, &source, own))
			search->score = SIZE_MAX;
		lines_clear(&file);
		lines_clear(&source);
	}
	free(text);
}

void source_search_folder(struct source_search *search, const char *folder)
{
	static const char *const levels[] = {"", "*/", "*/*/"};
	char *escaped = NULL;
	size_t tried = 0;

	for (const char *c = folder; *c; c++)
		text_append(&escaped, "%s%c", strchr("*?[]{},\\", *c) ? "\\" : "", *c);
	/* The root has /proc and every mount below it. */
	for (size_t i = 0; folder[strspn(folder, "/")] && i < ARRAY_SIZE(levels) &&
			   tried < MAX_FILES && !source_search_is_settled(search);
	     i++) {
		char *pattern = text_format("%s/%s*." EXTENSIONS, escaped, levels[i]);
		glob_t found = {0};

		glob(pattern, GLOB_BRACE, NULL, &found);
		for (size_t k = 0; k < found.gl_pathc && tried++ < MAX_FILES; k++)
			source_search_file(search, found.gl_pathv[k]);
		globfree(&found);
		free(pattern);
	}
	free(escaped);
}

bool source_search_is_settled(const struct source_search *search)
{
	return search->score == SIZE_MAX;
}

const char *source_find_line(const char *text, unsigned int number)
{
	for (unsigned int line = 1; text && line < number; line++)
		text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
	return number ? text : NULL;
}
