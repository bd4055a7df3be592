/* Paths for vectors to hold, which stay right when the project moves. */
#ifndef EDIT_RELATIVE_PATH_H
#define EDIT_RELATIVE_PATH_H

/*
 * The way from @p folder to @p target. Both are absolute, without links. Where they share only the
 * root, @p target stays absolute. Release the result with free().
 */
char *path_relative(const char *target, const char *folder);

#endif
