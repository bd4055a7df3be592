/*
 * The blocks of the heap that a library has allocated and not freed. One that is left after the
 * library is unloaded is a leak. If a variable still led to it, it was kept on purpose, as a cache
 * is, and gives only a warning.
 */
#ifndef MEMORY_HEAP_BLOCKS_H
#define MEMORY_HEAP_BLOCKS_H

#include "testbench/layer/core/span.h"
#include "testbench/layer/core/violation.h"

/* @p allocation is labelled with the function's name. */
void heap_blocks_add(const void *start, size_t size, struct side allocation);

/* Any other address is ignored. */
void heap_blocks_remove(const void *start);

/* Follows the pointers in @p roots, and in this thread's thread-specific data. */
void heap_blocks_mark_kept(const struct span *roots, size_t count);

void heap_blocks_report(void);
void heap_blocks_clear(void);

#endif
