/*
 * Built programs on disk, each under a key of all that went into it: for libclrig's cache, and for
 * the builds that the layer reuses within a run. An entry is written whole, is checked when it is
 * read, and may be shared between processes without a lock. Whatever goes wrong only means a miss.
 * It needs only libc.
 */
#ifndef UTIL_BUILD_STORE_H
#define UTIL_BUILD_STORE_H

#include <stddef.h>
#include <stdint.h>

/* A 128-bit hash of a list of parts, in which their order and bounds count. It starts zeroed. */
struct build_key {
	uint64_t high, low;
};

void build_key_add(struct build_key *key, const void *data, size_t size);
void build_key_add_number(struct build_key *key, uint64_t number);

/* NULL differs from "". */
void build_key_add_text(struct build_key *key, const char *text);

/* The user's limit on clrig's cache, in bytes. */
size_t build_store_get_limit(void);

/* @return the path of the key's entry, or NULL if memory ran out. Release it with free(). */
char *build_store_locate(const char *folder, struct build_key key);

/*
 * Reading counts as a use. @p limit, here and below, bounds the whole store's bytes.
 * @return NULL, or the data and a NUL after it. Release it with free().
 */
void *build_store_read(const char *path, size_t limit, size_t *size);

/* Writes an entry if it can, and removes those that have gone unused the longest to make room. */
void build_store_write(const char *path, size_t limit, const void *data, size_t size);

#endif
