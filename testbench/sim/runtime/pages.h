/* Zeroed memory that costs nothing until it is used, and a lock that the layer's shim does not see.
 */
#ifndef SIM_RUNTIME_PAGES_H
#define SIM_RUNTIME_PAGES_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* Aligned for any OpenCL type. @return NULL if there is none */
void *pages_alloc(size_t size);
void pages_free(void *pages, size_t size);

/* Most of it is about to be used, so large pages would pay. */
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
