/* Whole files and their paths, with libc alone, for code that may never exit. */
#ifndef UTIL_PLAIN_FILE_H
#define UTIL_PLAIN_FILE_H

#include <stddef.h>

/*
 * A regular file, followed by a NUL; release it with free(). More than @p limit bytes is EFBIG.
 * @return NULL with errno set
 */
char *plain_file_read(const char *path, size_t limit, size_t *size);

/* NULL when out of memory; release it with free(). */
char *path_join(const char *folder, const char *name);

/* Rids an absolute path of "." and ".." by its spelling alone, in place. */
void path_simplify(char *path);

#endif
