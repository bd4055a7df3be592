/*
 * The hostile device does to a program all that OpenCL allows and a friendly runtime does not. Each
 * behaviour has a file of its own. These are its settings, and its state on memory objects.
 */
#ifndef HOSTILE_HOSTILE_DEVICE_H
#define HOSTILE_HOSTILE_DEVICE_H

#include "testbench/layer/core/engine.h"
#include "testbench/layer/memory/pending-uses.h"
#include "testbench/protocol/hostile-control.h"
#include "util/rng.h"

/* Memory above this size is left as the runtime has it: filling or copying it would be slow. */
#define HOSTILE_LARGEST ((size_t)256 << 20)

extern struct hostile {
	struct hostile_settings settings; /* no behaviours while it is idle */
	struct hostile_counts counts;
	struct rng order_rng, poison_rng;
} hostile;

static inline bool hostile_does(enum hostile_behaviour behaviour)
{
	return hostile.settings.behaviours & behaviour;
}

/* A memory object's slot. Only roots that the device has poisoned or cached have one. */
struct hostile_mem {
	uint32_t poison;
	bool fresh;    /* poisoned, and no transfer has written to it since */
	bool launched; /* a kernel may have written to it */

	bool cached;
	unsigned maps;		/* that have run, less the unmaps that have */
	uint64_t sum;		/* of the host's copy, when it last agreed with the device's */
	uint64_t unknown_waits; /* unknown.waits then: such a call may bring them together */
	struct side written;	/* the last command that made the device's copy the newer one */

	/* Coarse-grained SVM, which also has `poison` and `maps`. */
	char *device_copy;
	bool in_place; /* the allocation holds the device's copy, for a command */
	/* The most bytes that one command has written since a map. The host has poison there. */
	size_t behind_from, behind;
	struct side writer;
};

/* That of the object's root, or NULL. */
static inline struct hostile_mem *hostile_mem_of(const struct mem *mem)
{
	return mem ? mem->root->object.slot[CLIENT_HOSTILE] : NULL;
}

#endif
