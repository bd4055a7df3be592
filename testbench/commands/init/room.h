/* Giving a starter's memory the room that the simulator sees its kernel use. */
#ifndef INIT_ROOM_H
#define INIT_ROOM_H

#include "testbench/commands/init/trial-runner.h"

/* The most elements that an argument may have. */
size_t room_get_limit(const struct argument *argument);

/*
 * Grows each buffer and local argument that the kernel goes beyond: to the least count that is
 * enough if @p is_exact, and otherwise in few trials. One that no count helps, as with a negative
 * index, stays. @return the result with those counts
 */
struct init_reply *room_make(const struct starter_trial *trial, bool is_exact);

/* How many buffers and local arguments the kernel went beyond. */
size_t room_count_short(const struct init_reply *result, const struct starter *starter);

#endif
