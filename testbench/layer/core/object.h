/*
 * The object table: what the layer knows about each OpenCL object. Every struct here begins with
 * a struct object. Clients read them, and write only their own slot.
 */
#ifndef CORE_OBJECT_H
#define CORE_OBJECT_H

#include "testbench/layer/core/layer.h"

enum object_kind {
	OBJECT_NONE,
	OBJECT_DEVICE,
	OBJECT_CONTEXT,
	OBJECT_QUEUE,
	OBJECT_MEM,	/* mem-object.h: buffers, sub-buffers, images and pipes */
	OBJECT_SVM,	/* mem-object.h: also a struct mem */
	OBJECT_MAPPING, /* mem-object.h: it has no handle, and is found through its struct mem */
	OBJECT_SAMPLER,
	OBJECT_PROGRAM, /* program-object.h */
	OBJECT_KERNEL,	/* kernel-object.h */
	OBJECT_EVENT,
};

struct object {
	/* What a look-up reads comes first, to share a cache line. */
	struct object *next_in_bucket; /* the core's own, as are the pins */
	unsigned pins;
	enum object_kind kind;
	void *handle;
	uint64_t generation; /* from 1, in order of creation; unlike handles, never reused */
	unsigned refs;	     /* the application's: creation, plus retains, less releases */
	bool permanent;	     /* a root device, which is not counted */
	bool uncounted;	     /* an unknown function may have retained or released it */
	bool opaque;	     /* it has flags, properties or state that the layer does not know */
	struct context *context; /* NULL for devices and contexts */

	/* Its creation. The stack is 0 unless a client has wants_sites. */
	const char *creator; /* the call's name */
	uint32_t thread, stack;

	void *slot[CLIENT_COUNT];

	/* The core's own. */
	unsigned keeps;
	bool release_owed, dead;
	uint64_t released_at; /* unknown.calls when the runtime got its last release */
	struct object *older, *newer;
};

struct device {
	struct object object;
	struct device *parent; /* NULL for a root device */
	size_t alignment;      /* of sub-buffers, in bytes */
	size_t max_work_items[3];
	cl_ulong local_memory;
	bool has_images, has_native_kernels, has_svm;
	bool is_oclgrind; /* which is not thread-safe, and runs kernels only while the host waits */
};

struct context {
	struct object object;
};

struct queue {
	struct object object;
	struct device *device;
	cl_command_queue_properties properties;

	uint64_t enqueues_ended; /* unknown.enqueues when it was last known to be empty */

	/* The engine's own. */
	struct command *first_held, *last_held;
	struct queue *next_busy;
	unsigned held_barriers;
	unsigned forwarding; /* enqueues that are on their way straight to the runtime */
	uint64_t forwarded, settled;
	/* For commands that the engine cannot hold: see engine.c. */
	unsigned gates;
	cl_command_queue side;
	struct event *marker;
	uint64_t marked;
};

/* Where held commands run, and so where the `before` and `after` hooks put their own. */
static inline cl_command_queue queue_for_held(const struct queue *queue)
{
	return queue->gates ? queue->side : queue->object.handle;
}

struct sampler {
	struct object object;
	cl_bool normalized;
	cl_addressing_mode addressing;
	cl_filter_mode filter;
};

struct event {
	struct object object;
	/* The command that it stands for; NULL for user events and those of other APIs. */
	struct command *command;
	bool user;
	cl_int user_status;	/* CL_SUBMITTED until it is set */
	bool of_command_buffer; /* `command` is the last of one */

	/* The engine's own. */
	struct callback *callbacks;
	bool keeps_queue;
	bool proxy; /* a user event that the runtime sets: see engine.c */
};

/*
 * The latest object of that kind with that handle, or NULL. It is dead if refs is 0: the table
 * remembers the most recently released objects, and those that something has pinned. A dead one is
 * not found once an unknown function may have given its handle to another.
 */
void *object_find(enum object_kind kind, const void *handle);

/* Whether so many were released that a handle which is not found may be a dead one. */
bool object_has_forgotten_any(void);

/* Visits the objects that the application still holds, oldest first. @p visit must not unlock. */
void object_visit_live(void (*visit)(struct object *object, void *data), void *data);

/* "buffer", "event" and so on. */
const char *object_noun(const struct object *object);

/*
 * Pinning keeps the struct, not the runtime's object. Both take any struct of this table, or NULL.
 */
static inline void *object_pin(void *object)
{
	if (object)
		((struct object *)object)->pins++;
	return object;
}

void object_unpin(void *object);

/*
 * Keeping also keeps the runtime's object, which must be alive: the application's last release
 * is put off until the last object_let_go(), which unlocks.
 */
void object_keep(void *object);
void object_let_go(void *object);

/* For the rest of the core. */

struct call;

uint64_t object_newest_generation(void);

/*
 * Enters a described object, allocated with layer_alloc(), and tells the clients. @p call is NULL
 * only for a linked program that its callback sees first.
 */
void object_add(void *object, enum object_kind kind, void *handle, struct context *context,
		struct call *call);
/* Whether the runtime is sure to have it still. NULL is not. */
bool object_is_usable(const void *object);
void *object_find_usable(enum object_kind kind, const void *handle);
void object_retain(struct call *call, struct object *object);
void object_release(struct call *call, struct object *object);
/* Ends the application's reference to something that a command disposes of. */
void object_drop(struct object *object);

#endif
