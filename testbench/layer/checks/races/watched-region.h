/*
 * The target's own memory: its statics, its blocks of the heap and its threads' stacks. All that
 * is known of an address hangs off its region, and so is forgotten when the memory goes.
 */
#ifndef RACES_WATCHED_REGION_H
#define RACES_WATCHED_REGION_H

#include "testbench/layer/sync/vclock.h"
#include "testbench/protocol/violation-format.h"

#define CELL_BYTES 8

/* An earlier access to some bytes of a cell. */
struct mark {
	struct moment moment;
	uint64_t serial;
	const void *caller;
	const char *name;
	uint32_t
		stack; /* a call path that leads to `caller`; without one, an OpenCL call's stack */
	uint32_t thread;
	uint8_t bytes; /* a bit for each */
	uint8_t flags;
};

struct cell {
	struct mark *marks;
	size_t n_marks;
};

/* What a load from an atomic object can acquire. */
struct atomic_object {
	uintptr_t address;
	struct vclock released;
	uint32_t releaser; /* the thread that last stored to it */
	bool orders;	   /* an operation on it was more than relaxed */
};

struct region {
	enum region_kind kind;
	uintptr_t start, end;

	/* This file's own. */
	struct cell **pages;
	struct atomic_object *atomics;
	size_t n_atomics;
};

/* It replaces those that it overlaps. */
void region_add(enum region_kind kind, uintptr_t start, size_t size);

/* Removes those that overlap the range. */
void region_forget(uintptr_t start, size_t size);

/* NULL for memory that is not the target's. */
struct region *region_at(uintptr_t address);

/* The cell of an address in @p region. Without @p make, NULL if none near it was ever made. */
struct cell *region_cell(struct region *region, uintptr_t address, bool make);

/* For any address. The result lasts until the next call. */
struct atomic_object *region_find_atomic(uintptr_t address);

#endif
