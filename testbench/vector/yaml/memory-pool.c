#include "config.h"

#include "testbench/vector/yaml/memory-pool.h"

#include "util/large.h"

#include <stdlib.h>
#include <string.h>

#define SHARED_BLOCK_SIZE 16384

void *pool_own(struct pool *pool, void *block)
{
	*PUSH(pool->blocks, pool->n_blocks) = block;
	return block;
}

void *pool_take(struct pool *pool, void *block)
{
	for (size_t i = pool->n_blocks; block && i-- > 0;) {
		if (pool->blocks[i] == block) {
			pool->blocks[i] = NULL;
			break;
		}
	}
	return block;
}

void *pool_alloc(struct pool *pool, size_t count, size_t size)
{
	return pool_own(pool, xcalloc(count, size));
}

static void take_spare(struct pool *pool, size_t size)
{
	if (size > pool->n_spare) {
		pool->n_spare = size + SHARED_BLOCK_SIZE;
		pool->spare = pool_alloc(pool, pool->n_spare, 1);
	}
	pool->n_spare -= size;
}

void *pool_alloc_small(struct pool *pool, size_t size)
{
	size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
	take_spare(pool, size);
	pool->spare += size;
	return pool->spare - size;
}

/* Texts come from the block's far end, where they need no padding. */
char *pool_text(struct pool *pool, const char *text, size_t length)
{
	take_spare(pool, length + 1);
	return memcpy(pool->spare + pool->n_spare, text, length);
}

void pool_clear(struct pool *pool)
{
	for (size_t i = 0; i < pool->n_blocks; i++)
		large_free(pool->blocks[i]);
	free((void *)pool->blocks);
	*pool = (struct pool){0};
}
