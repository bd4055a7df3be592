#include "config.h"

#include "testbench/sim/runtime/pages.h"

#include "testbench/sim/runtime/abi.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Below this, clearing a block from the heap is quicker than faulting pages in. */
#define MAP_FROM ((size_t)256 << 10)

void *pages_alloc(size_t size)
{
	void *pages;

	if (size < MAP_FROM)
		return posix_memalign(&pages, ABI_MAX_VALUE, size + 1) ? NULL
								       : memset(pages, 0, size);
	pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	return pages == MAP_FAILED ? NULL : pages;
}

void pages_free(void *pages, size_t size)
{
	if (size < MAP_FROM)
		free(pages);
	else if (pages)
		munmap(pages, size);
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
