/* Memory that is released all at once. A zeroed pool is empty. */
#ifndef YAML_MEMORY_POOL_H
#define YAML_MEMORY_POOL_H

#include "util/alloc.h"

struct pool {
	void **blocks;
	size_t n_blocks;
	char *spare; /* the rest of the block that small allocations share */
	size_t n_spare;
};

/* Makes @p block, from malloc(), large_map() or NULL, the pool's. @return @p block */
void *pool_own(struct pool *pool, void *block);

/* The inverse of pool_own(), quick for a recent block. @return @p block */
void *pool_take(struct pool *pool, void *block);

/* Zeroed memory, which pool_take() accepts. */
NEVER_NULL void *pool_alloc(struct pool *pool, size_t count, size_t size);

/* Zeroed memory, aligned for a pointer, from a block that it shares with others. */
NEVER_NULL void *pool_alloc_small(struct pool *pool, size_t size);

/* A copy of @p length bytes, followed by a NUL. */
NEVER_NULL char *pool_text(struct pool *pool, const char *text, size_t length);

void pool_clear(struct pool *pool);

#endif
