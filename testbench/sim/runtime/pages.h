/* The runtime's memory, and a lock that the layer's shim does not see. */
#ifndef SIM_RUNTIME_PAGES_H
#define SIM_RUNTIME_PAGES_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

enum pages_use {
	PAGES_SPARSE, /* zeros that cost nothing until they are used */
	PAGES_DENSE,  /* zeros, most of which are about to be used */
	PAGES_COPY,   /* any contents, all of which are about to be written */
	PAGES_STACKS, /* any contents, little of which is used */
};

/*
 * Aligned for any OpenCL type. All but sparse memory is kept for the next launch when it is freed,
 * up to a limit, since faulting pages in costs more than the checks that use them.
 * @return NULL if there is none
 */
void *pages_alloc_as(size_t size, enum pages_use use);
void pages_free_as(void *pages, size_t size, enum pages_use use);

static inline void *pages_alloc(size_t size)
{
	return pages_alloc_as(size, PAGES_SPARSE);
}

static inline void pages_free(void *pages, size_t size)
{
	pages_free_as(pages, size, PAGES_SPARSE);
}

/* Of sparse memory: most is about to be used after all, so large pages would pay. */
void pages_expect_use(void *pages, size_t size);

void pages_clear(void *pages, size_t size);

/* Makes room in a malloc()ed array for @p count items. @return false, changing nothing, if it
 * cannot */
bool array_reserve(void *array_pointer, size_t *room, size_t count, size_t item_size);

static inline void spin_lock(bool *lock)
{
	while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE))
		sched_yield();
}

static inline void spin_unlock(bool *lock)
{
	__atomic_clear(lock, __ATOMIC_RELEASE);
}

#endif
