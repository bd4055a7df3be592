/* What the parts of the hostile device share. */
#ifndef HOSTILE_HOSTILE_DEVICE_H
#define HOSTILE_HOSTILE_DEVICE_H

#include "testbench/layer/core/engine.h"
#include "testbench/layer/memory/pending-uses.h"
#include "testbench/protocol/caller-array.h"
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

/* A memory object's slot. Only roots that the device has tampered with have one. */
struct tampering {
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
static inline struct tampering *tampering_of(const struct mem *mem)
{
	return mem ? mem->root->object.slot[CLIENT_HOSTILE] : NULL;
}

/* late-commands.c: when commands and callbacks run */

struct command *schedule_choose(struct command *const *ready, size_t count,
				enum engine_occasion occasion);
void schedule_callback_begin(struct callback *callback);
void schedule_callback_end(struct callback *callback);
/* Both unlock. */
void schedule_await_callbacks(void);
void schedule_drain(void);

/* late-build.c: builds that have a callback. These unlock. */

void build_enter(struct call *call);
void build_leave(const struct call *call);
void build_delay_callback(struct callback *callback);

/* group-limits.c: work-group sizes */

void limits_enter(const struct call *call);
/* For a command that the runtime has accepted. */
void limits_check(const struct command *command);

/* poison-pattern.c: a poison is a word, repeated from the start of each row */

uint32_t poison_draw(enum hostile_poison kind);
uint32_t poison_draw_for_read_poison(void);
/* Whether finding it somewhere says that it came from us. */
bool poison_is_telling(uint32_t poison);
void poison_fill(const struct span *span, uint32_t poison);
/* Whether all of the memory, or any word of it, holds the poison. */
bool poison_is_intact(const struct span *span, uint32_t poison);
bool poison_is_in(const struct span *span, uint32_t poison);

/* undefined-poison.c: new and invalidated memory */

/* Gives a block that stands in for the call's host pointer, to free() after the call; or NULL. */
void *fresh_enter(struct call *call);
/* Unlocks. */
void fresh_created(struct mem *mem);
void fresh_before(const struct command *command);
/* Unlocks. */
void fresh_after(const struct command *command);

/* host-pointer-cache.c: CL_MEM_USE_HOST_PTR buffers */

void cache_enter(struct call *call);
void cache_created(struct mem *mem);
void cache_command(struct command *command);
void cache_before(const struct command *command);
void cache_after(const struct command *command);
void cache_released(const struct mem *mem);

/* read-poison.c: the destinations of non-blocking reads */

void read_poison_draw(const struct use *use);
void read_poison_lift(struct command *command, bool gone);
void read_poison_before(struct command *command);
void read_poison_after(struct command *command);

/* svm-copy.c: coarse-grained SVM */

/* Unlocks. */
void svm_created(struct mem *mem);
/* The runtime is to use @p pointer as host memory. If it is SVM, that has one copy from now on. */
void svm_share(const void *pointer);
/* Likewise for all SVM, which something that the layer does not know may use. */
void svm_share_all(void);
void svm_command(struct command *command);
void svm_before(const struct command *command);
void svm_after(const struct command *command, cl_int status);

/* poison-origin.c: poison that the driver has copied to the caller */

struct trace {
	uint32_t poison;
	enum rule rule;
	const char *hint;
	const char *before_name,
		*after_name; /* where it stood, in words around the command's name */
	struct side command;
};

void trace_add(const struct trace *trace);
void trace_check(const struct lent_array *array);

/* map-shadow.c: mapped memory */

void shadow_command(struct command *command);
void shadow_unmapped(const struct command *command);
/* While a non-blocking map is not known to have ended. */
void shadow_hide(const struct mapping *mapping, bool hidden);
void shadow_before(const struct command *command);
void shadow_after(const struct command *command);
void shadow_free(struct mapping *mapping);

#endif
