/*
 * The memory objects that the application holds and that live in its memory: CL_MEM_USE_HOST_PTR.
 */
#ifndef MEMORY_HOST_STORAGE_H
#define MEMORY_HOST_STORAGE_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/core/violation.h"

/* The host addresses of a memory object that has a host pointer. */
struct span host_storage_span(const struct mem *mem);

/* One that has a byte in @p span, or NULL. */
struct mem *host_storage_find(const struct span *span);

bool host_storage_exists(void);

/*
 * Its memory has gone: by the call @p freed, or in a way that has been reported if that is absent.
 */
void host_storage_lose(struct mem *mem, struct side freed);
bool host_storage_is_lost(const struct mem *mem);

/* The rest are the client's hooks, and take any memory object. */

void host_storage_add(struct mem *mem);
void host_storage_check_command(const struct command *command);
void host_storage_release(const struct mem *mem);

#endif
