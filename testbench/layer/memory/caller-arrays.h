/* The caller's arrays, whose extents are known while a driver's call has them on loan. */
#ifndef MEMORY_CALLER_ARRAYS_H
#define MEMORY_CALLER_ARRAYS_H

#include "testbench/layer/core/command.h"
#include "testbench/protocol/caller-array.h"

void loans_lend(const struct lent_array *array);

/* Visits the arrays that this thread has lent. */
void loans_visit(void (*visit)(const struct lent_array *array));

/* Takes back this thread's, and reports what the driver has left on them. Unlocks. */
void loans_reclaim(bool succeeded);

/* The transfers and memory objects that were compared with an array since the last time. */
uint64_t loans_take_count(void);

/* The rest are the client's hooks. The first two unlock. */

void loans_check_command(struct command *command);
/* Gives a block that stands in for the call's host pointer, to free() after the call; or NULL. */
void *loans_check_creation(struct call *call, size_t size);
void loans_note_storage(const struct mem *mem);

#endif
