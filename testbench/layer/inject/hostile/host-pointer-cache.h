/*
 * The device works on a copy of CL_MEM_USE_HOST_PTR storage. The runtime is asked for a buffer of
 * its own, and the engine copies to and from the host's memory when a held map or unmap runs.
 */
#ifndef HOSTILE_HOST_POINTER_CACHE_H
#define HOSTILE_HOST_POINTER_CACHE_H

#include "testbench/layer/core/command.h"

void cache_enter(struct call *call);
void cache_created(struct mem *mem);
void cache_command(struct command *command);
void cache_before(const struct command *command);
void cache_after(const struct command *command);
void cache_released(const struct mem *mem);

#endif
