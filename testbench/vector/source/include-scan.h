/* The files that a program's sources include from its include folders. */
#ifndef SOURCE_INCLUDE_SCAN_H
#define SOURCE_INCLUDE_SCAN_H

#include "testbench/vector/vector.h"

struct included_file {
	char *path; /* absolute, without "." or ".." */
	char *text;
};

struct includes {
	struct included_file *files;
	size_t count;
	bool incomplete; /* some #include takes its name from a macro */
};

/* Follows every #include, whatever #if it stands under. One that finds no file is passed over. */
void includes_find(const struct vector_program *program, struct includes *includes);
void includes_clear(struct includes *includes);

/*
 * Whether @p text is in a source, a header or an option, or could be in a file that is not known.
 */
bool program_may_mention(const struct vector_program *program, const char *text);

#endif
