/*
 * A program reaches OpenCL as a string. This finds the file that a line of it came from: a file of
 * OpenCL C, a host source with the string in it, or a vector.
 */
#ifndef FINDING_SOURCE_SEARCH_H
#define FINDING_SOURCE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* The best place so far for one line of a source. Set the first two, and zero the rest. */
struct source_search {
	const char *source;
	unsigned int line;

	char *path; /* NULL while there is none; release it with free() */
	unsigned int line_in_file;
	size_t score;
};

/* Of two that fit equally well, the one that is tried first stays. */
void source_search_file(struct source_search *search, const char *path);

/* Tries the files that may hold source in @p folder, and two levels below it. */
void source_search_folder(struct source_search *search, const char *folder);

/* Whether the lines around it fit so well that no other file could be better. */
bool source_search_is_settled(const struct source_search *search);

/* The text of a regular file that is not too large; or NULL. Release it with free(). */
char *source_read(const char *path);

/* These take one line each, and leave out what the search does: blanks, quotes and escapes. */
bool source_line_is_blank(const char *line);
bool source_line_is_within(const char *line, const char *line_of_file);

/* The start of line @p number, from 1; or NULL. */
const char *source_find_line(const char *text, unsigned int number);

#endif
