#include "config.h"

#include "testbench/sim/runtime/pages.h"

#include "testbench/sim/runtime/abi.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Below this, clearing a block from the heap is quicker than faulting pages in. */
#define MAP_FROM ((size_t)256 << 10)

#define MAX_KEPT 64

struct pool {
	struct {
		void *pages;
		size_t size;
	} blocks[MAX_KEPT];
	size_t count, bytes;
	bool lock;
};

static struct pool used_pool, stack_pool;

static struct pool *get_pool(enum pages_use use)
{
	return use == PAGES_STACKS ? &stack_pool : &used_pool;
}

/* Stacks take address space, but few pages. */
static size_t get_pool_limit(enum pages_use use)
{
	return use == PAGES_STACKS ? (size_t)1 << 30 : (size_t)64 << 20;
}

/* Few sizes, so that one kernel's block serves the next. */
static size_t round_size(size_t size, enum pages_use use)
{
	size_t step = MAP_FROM;

	while (step * (use == PAGES_STACKS ? 1 : 8) < size)
		step *= 2;
	return use == PAGES_SPARSE ? size : (size + step - 1) / step * step;
}

static void *take_kept(struct pool *pool, size_t size)
{
	void *pages = NULL;

	spin_lock(&pool->lock);
	for (size_t i = pool->count; !pages && i-- > 0;) {
		if (pool->blocks[i].size != size)
			continue;
		pages = pool->blocks[i].pages;
		memmove(&pool->blocks[i], &pool->blocks[i + 1],
			(--pool->count - i) * sizeof(*pool->blocks));
		pool->bytes -= size;
	}
	spin_unlock(&pool->lock);
	return pages;
}

/* The oldest make room. */
static void keep(struct pool *pool, size_t limit, void *pages, size_t size)
{
	spin_lock(&pool->lock);
	while (pool->count == MAX_KEPT || pool->bytes + size > limit) {
		munmap(pool->blocks->pages, pool->blocks->size);
		pool->bytes -= pool->blocks->size;
		memmove(pool->blocks, pool->blocks + 1, --pool->count * sizeof(*pool->blocks));
	}
	pool->blocks[pool->count].pages = pages;
	pool->blocks[pool->count++].size = size;
	pool->bytes += size;
	spin_unlock(&pool->lock);
}

void *pages_alloc_as(size_t size, enum pages_use use)
{
	size_t rounded = round_size(size, use);
	void *pages;

	if (size < MAP_FROM && use != PAGES_STACKS)
		return posix_memalign(&pages, ABI_MAX_VALUE, size + 1) ? NULL
								       : memset(pages, 0, size);
	pages = use == PAGES_SPARSE ? NULL : take_kept(get_pool(use), rounded);
	if (pages)
		return use == PAGES_DENSE ? memset(pages, 0, size) : pages;
	pages = mmap(NULL, rounded, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (pages == MAP_FAILED)
		return NULL;
	madvise(pages, rounded,
		use == PAGES_DENSE || use == PAGES_COPY ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	return pages;
}

void pages_free_as(void *pages, size_t size, enum pages_use use)
{
	size_t rounded = round_size(size, use);

	if (!pages || (size < MAP_FROM && use != PAGES_STACKS))
		free(pages);
	else if (use == PAGES_SPARSE || rounded > get_pool_limit(use))
		munmap(pages, rounded);
	else
		keep(get_pool(use), get_pool_limit(use), pages, rounded);
}

void pages_expect_use(void *pages, size_t size)
{
	if (size >= MAP_FROM)
		madvise(pages, size, MADV_HUGEPAGE);
}

void pages_clear(void *pages, size_t size)
{
	if (size < MAP_FROM || madvise(pages, size, MADV_DONTNEED))
		memset(pages, 0, size);
}

bool array_reserve(void *array_pointer, size_t *room, size_t count, size_t item_size)
{
	void *array;

	if (count <= *room)
		return true;
	memcpy(&array, array_pointer, sizeof(array));
	array = reallocarray(array, 2 * count, item_size);
	if (!array)
		return false;
	memcpy(array_pointer, &array, sizeof(array));
	*room = 2 * count;
	return true;
}
