/* Which vectors name which files, so that recording one vector never changes another. */
#ifndef RECORD_FILE_USERS_H
#define RECORD_FILE_USERS_H

#include "testbench/vector/yaml/yaml-node.h"

struct file_users;

/* @p paths are the vector files being recorded. They are borrowed, and read only when need be. */
struct file_users *file_users_new(char *const *paths, size_t count);
void file_users_free(struct file_users *users);

/*
 * Whether anything names the existing file @p path but the node @p own of the vector file @p file.
 * Besides the files being recorded, this searches the folders around those two and the
 * vector's Git repository. Finding none proves nothing: see ownership.h for what may be replaced.
 */
bool file_users_have_another(struct file_users *users, const char *path, const char *file,
			     const struct node *own);

/* Tells of a use that is not on the disk yet. */
void file_users_add(struct file_users *users, const char *path);

#endif
