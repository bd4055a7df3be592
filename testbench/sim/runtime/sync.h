/*
 * The order that atomics, fences, sub-group barriers and finished copies put accesses in.
 *
 * A release is an immutable node that covers what its work-item has done, what its group did before
 * the latest barrier, and all that it has acquired. Local and global memory have separate graphs,
 * as they have separate orders in OpenCL. To acquire is to join nodes, which takes constant time;
 * the graph is searched only when two accesses conflict and nothing simpler orders them.
 *
 * OpenCL 1.x has no memory model, so its idioms are read generously: an atomic always acquires, and
 * a fence or a barrier before it releases to the whole device.
 *
 * Only kernels whose tables say `synchronises` come here.
 */
#ifndef SIM_RUNTIME_SYNC_H
#define SIM_RUNTIME_SYNC_H

#include "testbench/sim/runtime/run.h"

bool sync_is_ordered(const struct item *item, uint64_t record, enum shared_space space);

/* The two halves of an atomic operation: before its access, if it reads, and after, if it writes.
 */
void sync_acquire(struct item *item, const void *address, enum shared_space space,
		  const struct abi_site *site, union abi_mode mode);
void sync_release(struct item *item, const void *address, enum shared_space space,
		  const struct abi_site *site, union abi_mode mode);

void sync_fence(struct item *item, const struct abi_site *site, union abi_mode mode);

/* The work-items of @p items that are not NULL pass a barrier, whose clock has been started. */
void sync_barrier(struct group *group, struct item *const *items, size_t count, bool is_sub_group,
		  union abi_mode mode);

/* Forgets all releases. No group may be resident. */
void sync_free(struct runner *runner);

#endif
