#include "config.h"

#include "testbench/layer/checks/races/atomic-edges.h"

#include "testbench/layer/checks/races/watched-region.h"
#include "testbench/layer/sync/thread-state.h"

#include <stdlib.h>

/* What a thread's relaxed operations carry, by way of its fences. */
struct fences {
	struct vclock released; /* what it knew at its last release fence */
	struct vclock loaded;	/* what its next acquire fence will teach it */
};

static struct fences *own_fences(void)
{
	void **slot = &layer_thread()->slot[CLIENT_RACES];

	if (!*slot)
		*slot = layer_alloc(sizeof(struct fences));
	return *slot;
}

static bool acquires(int order)
{
	return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static bool releases(int order)
{
	return order == __ATOMIC_RELEASE || order == __ATOMIC_ACQ_REL || order == __ATOMIC_SEQ_CST;
}

void atomics_acquire(const struct data_access *access, int order)
{
	struct atomic_object *atomic_object = region_find_atomic((uintptr_t)access->address);

	atomic_object->orders |= order != __ATOMIC_RELAXED;
	if (access->flags & DATA_READ)
		vclock_join(acquires(order) ? &thread_state_self()->clock : &own_fences()->loaded,
			    &atomic_object->released);
}

void atomics_release(const struct data_access *access, int order)
{
	struct atomic_object *atomic_object = region_find_atomic((uintptr_t)access->address);
	bool is_store = !(access->flags & DATA_READ);

	if (!(access->flags & DATA_WRITE))
		return;
	/* A release sequence goes on through updates, and through its own thread's stores. */
	if (is_store && atomic_object->releaser != layer_thread()->id)
		vclock_clear(&atomic_object->released);
	if (is_store || releases(order))
		atomic_object->releaser = layer_thread()->id;
	vclock_join(&atomic_object->released,
		    releases(order) ? &thread_state_self()->clock : &own_fences()->released);
}

void atomics_fence(int order)
{
	if (acquires(order))
		vclock_join(&thread_state_self()->clock, &own_fences()->loaded);
	if (releases(order))
		vclock_join(&own_fences()->released, &thread_state_self()->clock);
}

bool atomics_order_through(const void *address)
{
	return region_find_atomic((uintptr_t)address)->orders;
}

void atomics_end_thread(void)
{
	struct fences *fences = own_fences();

	vclock_clear(&fences->released);
	vclock_clear(&fences->loaded);
	free(fences);
	layer_thread()->slot[CLIENT_RACES] = NULL;
}
