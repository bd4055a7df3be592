/* Blobs: contents on disk, once each. A failure to write is noted in the control file. */
#ifndef CAPTURE_BLOB_STORE_H
#define CAPTURE_BLOB_STORE_H

#include "testbench/protocol/capture-format.h"

#include <stddef.h>

#define STORE_FAILED "it could not be written"
#define STORE_FULL "the capture has reached --max-bytes"

void store_start(const char *folder);

struct blob store_hash(const void *data, size_t size);

/* For what describes a step, which --max-bytes does not count. A NULL text gives no blob. */
struct blob store_bytes(const void *data, size_t size);
struct blob store_text(const char *text);

struct source {
	/* @return NULL, or why the contents cannot be captured. */
	const char *(*read)(const struct source *source, size_t offset, size_t size, void *to);
	size_t size;
};

/* Streams contents of any size. Unlocks. @return NULL, or why they were not stored. */
const char *store_contents(const struct source *source, struct blob *blob);

#endif
