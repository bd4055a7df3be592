/*
 * Finding the #include and #define directives of C or OpenCL C. This is no preprocessor: it finds
 * them under any #if, and in comments too. It needs only libc, so libclrig and the layer use it.
 */
#ifndef UTIL_DIRECTIVE_SCAN_H
#define UTIL_DIRECTIVE_SCAN_H

#include <stdbool.h>
#include <stddef.h>

enum directive_kind {
	DIRECTIVE_INCLUDE,
	DIRECTIVE_INCLUDE_NEXT,
	DIRECTIVE_IMPORT, /* or #embed: rarer ways to read a file */
	DIRECTIVE_DEFINE,
};

/* Start with `at` alone set, to the text. The other pointers then point into that. */
struct directive {
	enum directive_kind kind;
	bool starts_line;      /* if not, it is most likely part of a comment or a string */
	const char *after;     /* its keyword */
	const char *operand;   /* past blanks and comments */
	const char *file_name; /* between "" or <>; NULL if a macro gives it */
	size_t file_name_length;
	bool is_quoted;

	const char *at, *line_start; /* where the scan goes on */
};

/* @return false at the end of the text */
bool directive_find_next(struct directive *directive);

#endif
