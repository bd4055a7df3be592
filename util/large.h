/* Blocks so large that faulting their pages in costs more than using them. */
#ifndef UTIL_LARGE_H
#define UTIL_LARGE_H

#include "util/alloc.h"

/* Smaller blocks may lie in the heap, where huge pages would outlast them. */
#define LARGE_BYTES ((size_t)32 << 20)

/* Like xmalloc(), on huge pages where that pays. */
NEVER_NULL void *large_alloc(size_t size);

/*
 * Has malloc() keep what is freed, so that each run need not fault in the last one's pages again.
 * Every one of the @p threads may keep its own, so nothing changes if they are many.
 */
void large_keep_freed(unsigned int threads);

/*
 * The end of a file, from @p offset on. Changes stay private, but the file must not shrink.
 * @return NULL if it is small, misaligned, not @p size bytes long or cannot be mapped: read it
 * then.
 */
void *large_map(const char *path, size_t offset, size_t size);

/* The path of a mapped file that has been written to since, or NULL. Release it with free(). */
char *large_find_changed(void);

/* Releases what large_map() gave, or anything that free() takes. */
void large_free(void *data);

#endif
