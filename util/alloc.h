/* Allocation for programs, not libraries: running out of memory ends the process with status 3. */
#ifndef UTIL_ALLOC_H
#define UTIL_ALLOC_H

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Ends the process if @p pointer is NULL. */
NEVER_NULL void *must(void *pointer);

/* Has must() call @p hook before it ends the process. */
void alloc_on_failure(void (*hook)(void));

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *data, size_t size);

/* NULL gives NULL. */
char *xstrdup(const char *text);

/* Makes room for item number @p count, zeroed, in an array that only this function allocates. */
NEVER_NULL void *array_grow(void *array, size_t count, size_t item_size);

/* Appends a zeroed item and gives its address: `*PUSH(names, n_names) = name`. */
#define PUSH(array, count) \
	((array) = array_grow((array), (count), sizeof(*(array))), &(array)[(count)++])

#endif
