/* The calls that give memory back. */
#include "config.h"

#include "testbench/layer/sync/interpose.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

HIDES(free)
HIDES(realloc)
HIDES(munmap)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
INTERPOSED void free(void *memory)
{
	if (!memory || shim_is_looking_up)
		return;
	if (shim_wants_frees(__builtin_return_address(0)))
		shim_tell_freeing("free", memory, malloc_usable_size(memory));
	NEXT(free)(memory);
}

INTERPOSED void *realloc(void *memory, size_t size)
{
	if (memory && shim_wants_frees(__builtin_return_address(0)))
		shim_tell_freeing("realloc", memory, malloc_usable_size(memory));
	return NEXT(realloc)(memory, size);
}

INTERPOSED int munmap(void *start, size_t size)
{
	if (shim_wants_frees(__builtin_return_address(0)))
		shim_tell_freeing("munmap", start, size);
	return NEXT(munmap)(start, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
