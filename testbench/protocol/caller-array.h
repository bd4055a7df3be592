/* Shared with clrig's side, so it includes nothing of the layer's. */
#ifndef PROTOCOL_CALLER_ARRAY_H
#define PROTOCOL_CALLER_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* An array that the caller gives to the driver for the length of one call. */
struct caller_array {
	const char *name; /* "input1"; a constant */
	void *start;
	size_t size;
	bool writable;
	size_t margin;	 /* bytes after its end that are nobody's, such as a guard page; may be 0 */
	bool owns_pages; /* nothing else lives in its pages, so they may be write-protected */
};

#endif
