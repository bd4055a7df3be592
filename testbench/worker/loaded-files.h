/* The files that a worker has loaded. Vectors are asked for in their files' order. */
#ifndef WORKER_LOADED_FILES_H
#define WORKER_LOADED_FILES_H

#include "testbench/vector/load.h"

/* It starts zeroed. */
struct loaded_files {
	unsigned int load_flags;
	bool is_for_one; /* only one vector will be asked for, so those after it need not be read */
	struct loaded_file *files;
	size_t count;
};

/* Entry @p entry of a file, which must still have that @p name. @return NULL with *error if not. */
const struct vector *loaded_files_get(struct loaded_files *loaded_files, const char *path,
				      size_t entry, const char *name, char **error);

/* Frees every file but the latest, or all of them. */
void loaded_files_keep_last(struct loaded_files *loaded_files);
void loaded_files_clear(struct loaded_files *loaded_files);

#endif
