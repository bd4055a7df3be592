/* The caller's arrays, whose extents are known during a call into the driver. */
#ifndef MEMORY_CALLER_ARRAYS_H
#define MEMORY_CALLER_ARRAYS_H

#include "testbench/layer/core/command.h"
#include "testbench/protocol/caller-array.h"

void caller_arrays_add(const struct caller_array *array);

/* Visits the arrays of this thread's call. */
void caller_arrays_visit(void (*visit)(const struct caller_array *array));

/*
 * This thread's call has ended: forgets its arrays, and reports what the driver has left on them.
 * Unlocks.
 */
void caller_arrays_end(bool succeeded);

/* The transfers and memory objects that were compared with an array since the last time. */
uint64_t caller_arrays_take_count(void);

/* The rest are the client's hooks. The first two unlock. */

void caller_arrays_check_command(struct command *command);
/* Gives a block that stands in for the call's host pointer, to free() after the call; or NULL. */
void *caller_arrays_check_creation(struct call *call, size_t size);
void caller_arrays_note_storage(const struct mem *mem);

#endif
