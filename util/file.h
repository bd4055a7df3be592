/* Files and paths. Failure is NULL or -1 with errno set; strings are released with free(). */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The whole file, followed by a NUL. More than @p limit bytes is EFBIG. @p size may be NULL. */
char *file_read(const char *path, size_t limit, size_t *size);

/* The same, for all that a descriptor still gives. */
char *file_read_to_end(int fd);

/* Carries @p digest on over a regular file of at most @p limit bytes. @return whether it did */
bool file_digest(const char *path, size_t limit, uint64_t *digest);

/*
 * Writes the file whole or not at all, keeping its permissions and any symbolic link to it. What
 * is not a regular file, such as a pipe, is written in place.
 */
int file_write(const char *path, const void *data, size_t size);

/* Whether both paths lead to one regular file. */
bool file_is_same(const char *a, const char *b);

/* Writes all of @p data to a descriptor. */
int file_write_all(int fd, const void *data, size_t size);

/* Like mkdir -p. */
int file_make_dirs(const char *path);

/* A new private folder under $TMPDIR, as an absolute path. */
char *file_make_scratch(void);

/* Removes those of them that are still there, for a process that has to leave at once. */
void file_remove_scratches(void);

/* Like rm -rf; links are not followed. */
int file_remove_tree(const char *path);

/* The folder that holds @p path, "." when it names none. */
char *path_dir(const char *path);

/* The last component, without its extension. */
char *path_stem(const char *path);

/* @p path seen from the folder that holds @p file; an absolute path stays as it is. */
char *path_beside(const char *file, const char *path);

/* @p path seen from the working directory, whether or not it exists. */
char *path_absolute(const char *path);

/* An absolute @p path from the working directory, if it is below that. */
char *path_shorten(const char *path);

/* @p name with whatever is unsafe in a file's name replaced by '_'. */
char *path_safe_name(const char *name);

#endif
