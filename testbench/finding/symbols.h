/* From a journal's stacks to files and lines. */
#ifndef FINDING_SYMBOLS_H
#define FINDING_SYMBOLS_H

#include "testbench/finding/journal-read.h"

/* Caches debug information by module, for any number of journals. */
struct symbols;

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);

/*
 * The line that the user should look at, as "driver.c:88": the innermost frame that is neither
 * clrig's nor the system's. Without debug information it is "function (module+0x1a2b)". NULL for
 * an unknown stack. Release it with free().
 */
char *symbols_where(struct symbols *symbols, const struct journal *journal, uint32_t stack);

/* All such frames, innermost first, as lines of "function at file:line"; or NULL. */
char *symbols_backtrace(struct symbols *symbols, const struct journal *journal, uint32_t stack);

struct symbols_frame {
	const char *module; /* a path, or NULL */
	uint64_t address;   /* as in a journal's frame */
};

/* The two texts above, for a stack that is in no journal. Release each with free(). */
struct symbols_stack {
	char *where, *backtrace;
	bool is_plumbing; /* every frame is in clrig, the C library or the OpenCL runtime */
};

struct symbols_stack symbols_look_up(struct symbols *symbols, const struct symbols_frame *frames,
				     size_t count);

#endif
