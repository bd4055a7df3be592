/* Ways to synchronise that the instrumentation does not show. */
#ifndef RACES_UNMODELLED_SYNC_H
#define RACES_UNMODELLED_SYNC_H

#include "testbench/commands/verify/target.h"

/*
 * One that the target has, such as "inline assembly"; or NULL. @p library is a build of it.
 * This compiles the target again.
 */
const char *races_find_unmodelled_sync(struct target *target, const char *library);

#endif
