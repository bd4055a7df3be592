/* Vector files and kernel sources, as editors save them. */
#ifndef VECTOR_TEXT_FILE_H
#define VECTOR_TEXT_FILE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Reads a regular file of at most @p limit bytes, and puts a NUL after it.
 * @return its bytes, or NULL with the cause in *error. Release either with free().
 */
char *regular_file_read(const char *path, size_t limit, size_t *size, char **error);

/* Likewise, as UTF-8 without a byte-order mark. */
char *text_file_read(const char *path, size_t *size, char **error);

/* The second half of that: takes a file's bytes, and gives its text or NULL. */
char *text_decode(char *text, size_t *size, char **error);

bool is_utf8(const char *text);

/* Whether @p path ends in @p extension, in any case. */
bool path_has_extension(const char *path, const char *extension);

#endif
