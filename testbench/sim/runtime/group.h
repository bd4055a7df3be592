/*
 * One resident work-group: its local memory, and the order in which its work-items run.
 *
 * A work-item runs until it ends, waits at a barrier or a collective, or has spent a while in a
 * loop. Then it switches straight to the next: first to those that have not started, in the
 * launch's seeded order, then to those that can go on. If none can and some have not ended, they
 * have diverged.
 */
#ifndef SIM_RUNTIME_GROUP_H
#define SIM_RUNTIME_GROUP_H

#include "testbench/sim/runtime/run.h"

/* Fills in the calls for barriers, fences, loops and reports. */
void group_get_calls(struct abi_calls *calls);

/* @return NULL if memory ran out */
struct group *group_new(struct runner *runner);
void group_free(struct group *group);

/* Makes it the launch's group number @p index, whatever it was doing. */
void group_start(struct group *group, uint64_t index, uint64_t position);

/* Runs it until it pauses or ends, as `state` then says. */
void group_resume(struct group *group);

/* Whether each work-item that can run is proven to spin until shared memory changes. */
bool group_is_stuck(const struct group *group);

/* A work-item that is in a loop, in a group that has paused. */
struct item *group_get_looping_item(const struct group *group);

/* Blocks until the others have come to the item's `arrival` too. */
void group_wait(struct item *item);

#endif
