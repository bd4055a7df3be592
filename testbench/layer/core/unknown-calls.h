/*
 * What the layer does not understand: extension functions that are not in opencl-calls.def, the
 * objects that they make, and flags or properties that no version of OpenCL defines.
 *
 * None of it may change what a program computes or be held against it, and each check that it
 * costs is reported. To look a function up costs nothing. A call passes through the clients as
 * CALL_unknown, with `effects` that say what it may do. These are everything, less what OpenCL's
 * naming conventions rule out. A known command that involves something unknown is `opaque`.
 */
#ifndef CORE_UNKNOWN_CALLS_H
#define CORE_UNKNOWN_CALLS_H

#include "testbench/layer/core/command.h"

enum effect {
	EFFECT_WAITS = 1,    /* flushes, waits for or reads what any earlier command does */
	EFFECT_ENQUEUES = 2, /* adds commands to any queue, which use any memory */
	EFFECT_BLOCKS = 4,   /* those hold their queue up until a later call */
};

/* Only whether these have changed means anything: a call counts as it begins and as it ends. */
extern struct unknown {
	uint64_t calls;	     /* so a handle that is not in the table may be valid */
	uint64_t waits;	     /* calls with EFFECT_WAITS */
	uint64_t enqueues;   /* calls with EFFECT_ENQUEUES, and opaque commands */
	uint64_t generation; /* the newest object that any of the last two could have used */
	bool unwatched;	     /* a function got no thunk, so it may be called at any time */
} unknown;

/* Whether the command may come after one of `enqueues` whose end nobody has waited for. */
bool unknown_may_precede(const struct command *command);

static inline bool unknown_may_have_written(const struct mem *mem)
{
	return mem->root->object.opaque || mem->root->object.generation <= unknown.generation;
}

/* For the rest of the core. */

/* What to give the application in place of a function that opencl-calls.def lacks. */
void *unknown_wrap(const char *name, void *address);
/* Around each call, from the first unknown thing on. The first sets `effects`. */
void unknown_begin_call(struct call *call);
void unknown_end_call(struct call *call);
/* The runtime has accepted an opaque command. */
void unknown_count_command(void);
void unknown_forked(void);

#endif
