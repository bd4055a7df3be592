/*
 * A capture's hidden folder, inside its output folder: the blobs, and the vectors until they are
 * confirmed. It is on the user's disk, since temporary folders may be memory.
 */
#ifndef CAPTURE_WORKSPACE_H
#define CAPTURE_WORKSPACE_H

#include "testbench/protocol/capture-format.h"
#include "util/text.h"

#include <jansson.h>

struct workspace {
	const char *output;		 /* as the user named it */
	char *folder;			 /* absolute; its "data" is a link to the output's */
	struct capture_control *control; /* in the control block, while that is mapped */
	json_t *small_blobs;		 /* those from the journals, as strings by name */
	char *error;			 /* the first failure to read or write */
	int cause;			 /* its errno */
};

/* Makes the output folder too. Whatever the result, close the workspace afterwards. */
int workspace_open(struct workspace *workspace, const char *output);
void workspace_close(struct workspace *workspace);

/* Notes errno as the cause of a failure at @p path. @return -1 */
int workspace_fail(struct workspace *workspace, const char *path);

void workspace_add_blob(struct workspace *workspace, struct blob blob, const void *data,
			size_t size);

/* The path of a blob that is not small. Release it with free(). */
char *workspace_locate(const struct workspace *workspace, struct blob blob);

/* A blob and a NUL, to be released with free(). NULL for no blob, and after a failure. */
char *workspace_read(struct workspace *workspace, struct blob blob, size_t *size);

/* Writes a file below the workspace, with its folders. */
void workspace_write(struct workspace *workspace, const char *path, const char *text);

/* Moves a vector to the output folder, under a name that is free. @return its path, or NULL */
char *workspace_publish(struct workspace *workspace, const char *staged, const char *name);

#endif
