/* Pages whose access is caught, reported and then allowed, so that the program goes on. */
#ifndef MEMORY_PAGE_TRAP_H
#define MEMORY_PAGE_TRAP_H

#include "testbench/layer/core/span.h"
#include "testbench/layer/core/violation.h"

/* Called with the lock held, when the application's own code has touched @p address. */
typedef void trap_fn(void *owner, const char *address, struct side access);

struct trap {
	char *start; /* whole pages, which the owner protects as it likes */
	size_t size;
	trap_fn *on_access;
	void *owner;
};

/* NULL if there are too many. */
struct trap *trap_add(const struct trap *trap);
/* NULL is harmless. */
void trap_remove(struct trap *trap);

enum trap_mode {
	TRAP_ANY,    /* any access to the pages that lie wholly within a range */
	TRAP_WRITES, /* writes to the pages that hold any of it */
};

/* Protects ordinary memory of the application's. NULL if there is no such page, or no room. */
struct trap *trap_pages(const struct span *range, enum trap_mode mode, trap_fn *on_access,
			void *owner);
/* Undoes that. NULL is harmless. */
void trap_unprotect(struct trap *trap);

/* The innermost trap that holds @p address, among those with @p on_access unless that is NULL. */
const struct trap *trap_find(const void *address, trap_fn *on_access);

#endif
