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
struct drafts {
	struct draft *items;
	size_t count;
	char *error;
};

/* The name of the draft of @p path, which has the same extension. Release it with free(). */
char *drafts_name(const char *path);

void drafts_add_bytes(struct drafts *drafts, const char *path, const void *data, size_t size);

/* In the format that a vector's `file` reads by this extension. Text takes its header, comments and
 * layout from the file @p like, if there is one. */
void drafts_add_array(struct drafts *drafts, const char *path, const struct array *array,
		      const char *like);
void drafts_add_link(struct drafts *drafts, const char *path);

/* The draft of the file that @p path names, however it is spelt; or NULL. */
const struct draft *drafts_find(const struct drafts *drafts, const char *path);

/* Removes the draft that was added last. */
void drafts_retract(struct drafts *drafts);

/* Moves the drafts into place, in the order added. */
void drafts_commit(struct drafts *drafts);

/* Removes the drafts that are left. */
void drafts_clear(struct drafts *drafts);

#endif
