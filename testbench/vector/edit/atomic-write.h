/*
 * Files that are replaced together. Each is first written in full under a hidden name, so that
 * whatever goes wrong, such as a full disk, does so before anything has been replaced.
 */
#ifndef EDIT_ATOMIC_WRITE_H
#define EDIT_ATOMIC_WRITE_H

#include "testbench/vector/vector.h"

struct draft {
	char *path;
	const struct array *values; /* borrowed; NULL unless it was added as an array */
	bool is_link;		    /* it only lets the file be read under its draft's name */
};

/* The first failure sticks, and nothing is written after it. */
struct atomic_write {
	struct draft *items;
	size_t count;
	char *error;
};

/* The name of the draft of @p path, which has the same extension. Release it with free(). */
char *atomic_write_name(const char *path);

void atomic_write_add_bytes(struct atomic_write *drafts, const char *path, const void *data,
			    size_t size);

/*
 * In the format that a vector's `file` reads by this extension. Text takes its header, comments and
 * layout from the file @p like, if there is one.
 */
void atomic_write_add_array(struct atomic_write *drafts, const char *path,
			    const struct array *array, const char *like);
void atomic_write_add_link(struct atomic_write *drafts, const char *path);

/* The draft of the file that @p path names, however it is spelt; or NULL. */
const struct draft *atomic_write_find(const struct atomic_write *drafts, const char *path);

/* Removes the draft that was added last. */
void atomic_write_retract(struct atomic_write *drafts);

/* Moves the drafts into place, in the order added. */
void atomic_write_commit(struct atomic_write *drafts);

/* Removes the drafts that are left. */
void atomic_write_clear(struct atomic_write *drafts);

#endif
