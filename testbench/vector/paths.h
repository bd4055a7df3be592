/* Paths for vectors to hold, which stay right when the project moves. */
#ifndef VECTOR_PATHS_H
#define VECTOR_PATHS_H

/*
 * The way from @p folder to @p target. Both are absolute, without links. Where they share only the
 * root, @p target stays absolute. Release the result with free().
 */
char *path_relative(const char *target, const char *folder);

/* @p path made absolute, and rid of "." and ".." by its spelling alone. Release it with free(). */
char *path_normalize(const char *path);

#endif
