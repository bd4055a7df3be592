#include "config.h"

#include "util/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*on_failure)(void);

void alloc_on_failure(void (*hook)(void))
{
	on_failure = hook;
}

void *must(void *pointer)
{
	if (!pointer) {
		fputs("clrig: out of memory\n", stderr);
		if (on_failure)
			on_failure();
		_exit(3);
	}
	return pointer;
}

void *xmalloc(size_t size)
{
	return must(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return must(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

void *array_grow(void *array, size_t count, size_t item_size)
{
	/* The capacity is the next power of two, so it needs no field of its own. */
	if (!array || (count & (count - 1)) == 0)
		array = xreallocarray(array, count ? 2 * count : 1, item_size);
	memset((char *)array + count * item_size, 0, item_size);
	return array;
}
