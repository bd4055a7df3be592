#include "config.h"

#include "testbench/layer/core/object.h"

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/command.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/core/mem-object.h"
#include "testbench/layer/core/process-lifetime.h"
#include "testbench/layer/core/program-object.h"
#include "testbench/layer/core/unknown-calls.h"

#include <stdlib.h>
#include <string.h>

/* How many released objects are remembered, to tell a dead handle from a wild one. */
#define MAX_DEAD 1024
/* Chains are kept short, since most objects in them are dead and out of the processor's cache. */
#define BUCKETS_AN_OBJECT 4

struct list {
	struct object *oldest, *newest;
	size_t count;
};

/* An object on either list has a pin for it. Any object that has a pin may be in the buckets. */
static struct list live, dead;
static struct object **buckets;
static size_t n_buckets, n_hashed;
static uint64_t generations;
static bool has_forgotten;

static void list_append(struct list *list, struct object *object)
{
	object->older = list->newest;
	object->newer = NULL;
	*(list->newest ? &list->newest->newer : &list->oldest) = object;
	list->newest = object;
	list->count++;
}

static void list_remove(struct list *list, struct object *object)
{
	*(object->older ? &object->older->newer : &list->oldest) = object->newer;
	*(object->newer ? &object->newer->older : &list->newest) = object->older;
	list->count--;
}

static struct object **bucket_of(const void *handle)
{
	return &buckets[((uint64_t)(uintptr_t)handle * 0x9e3779b97f4a7c15U >> 32) &
			(n_buckets - 1)];
}

static void link_in_bucket(struct object *object)
{
	struct object **bucket = bucket_of(object->handle);

	object->next_in_bucket = *bucket;
	*bucket = object;
}

static void grow_buckets(void)
{
	struct object **old = buckets;
	size_t n_old = n_buckets;

	n_buckets = n_old ? 2 * n_old : 256;
	buckets = layer_alloc(n_buckets * sizeof(*buckets));
	for (size_t i = 0; i < n_old; i++) {
		while (old[i]) {
			struct object *object = old[i];

			old[i] = object->next_in_bucket;
			link_in_bucket(object);
		}
	}
	free(old);
}

static void unhash(struct object *object)
{
	struct object **link = object->handle ? bucket_of(object->handle) : NULL;

	while (link && *link && *link != object)
		link = &(*link)->next_in_bucket;
	if (link && *link) {
		*link = object->next_in_bucket;
		n_hashed--;
	}
}

static struct object *find_latest(enum object_kind kind, const void *handle)
{
	struct object *object = n_buckets ? *bucket_of(handle) : NULL;

	while (object && (object->handle != handle || object->kind != kind))
		object = object->next_in_bucket;
	return object;
}

void *object_find(enum object_kind kind, const void *handle)
{
	struct object *object = find_latest(kind, handle);

	if (object && !object_is_usable(object) &&
	    (object->uncounted || object->released_at != unknown.calls))
		return NULL;
	return object;
}

bool object_has_forgotten_any(void)
{
	return has_forgotten;
}

uint64_t object_newest_generation(void)
{
	return generations;
}

bool object_is_usable(const void *any)
{
	const struct object *object = any;

	return object && (object->refs || object->release_owed);
}

void *object_find_usable(enum object_kind kind, const void *handle)
{
	struct object *object = object_find(kind, handle);

	return object_is_usable(object) ? object : NULL;
}

void object_visit_live(void (*visit)(struct object *object, void *data), void *data)
{
	for (struct object *object = live.oldest; object; object = object->newer)
		if (!object->permanent)
			visit(object, data);
}

const char *object_noun(const struct object *object)
{
	static const char *const nouns[] = {
		[OBJECT_DEVICE] = "device",	 [OBJECT_CONTEXT] = "context",
		[OBJECT_QUEUE] = "queue",	 [OBJECT_MEM] = "buffer",
		[OBJECT_SVM] = "SVM allocation", [OBJECT_MAPPING] = "mapping",
		[OBJECT_SAMPLER] = "sampler",	 [OBJECT_PROGRAM] = "program",
		[OBJECT_KERNEL] = "kernel",	 [OBJECT_EVENT] = "event",
	};
	const struct mem *mem = (const struct mem *)object;

	if (object->kind == OBJECT_DEVICE && !object->permanent)
		return "sub-device";
	if (object->kind == OBJECT_SVM && mem->usm)
		return "USM allocation";
	if (object->kind != OBJECT_MEM)
		return nouns[object->kind];
	if (mem->type != CL_MEM_OBJECT_BUFFER)
		return mem_is_image(mem) ? "image" : "pipe";
	return mem->parent && mem->parent->object.kind == OBJECT_MEM ? "sub-buffer" : "buffer";
}

static void destroy(struct object *object)
{
	TELL_CLIENTS(object_freed, object);
	unhash(object);
	switch (object->kind) {
	case OBJECT_DEVICE:
		object_unpin(((struct device *)object)->parent);
		break;
	case OBJECT_QUEUE:
		object_unpin(((struct queue *)object)->device);
		object_unpin(((struct queue *)object)->marker);
		break;
	case OBJECT_MEM:
		object_unpin(((struct mem *)object)->parent);
		break;
	case OBJECT_MAPPING:
		object_unpin(((struct mapping *)object)->mem);
		break;
	case OBJECT_PROGRAM:
		program_clear((struct program *)object);
		break;
	case OBJECT_KERNEL:
		kernel_clear((struct kernel *)object);
		break;
	case OBJECT_EVENT:
		command_unpin(((struct event *)object)->command);
		break;
	default:
		break;
	}
	object_unpin(object->context);
	free(object);
}

void object_unpin(void *any)
{
	struct object *object = any;

	if (object && --object->pins == 0)
		destroy(object);
}

static void forget(struct object *object)
{
	list_remove(&dead, object);
	object->dead = false;
	object_unpin(object);
}

static void mark_dead(struct object *object)
{
	object->refs = 0;
	object->released_at = unknown.calls;
	list_remove(&live, object);
	list_append(&dead, object);
	object->dead = true;
	if (object->kind == OBJECT_SVM || object->kind == OBJECT_MEM)
		mem_forget_address((struct mem *)object);
	if (dead.count > MAX_DEAD) {
		has_forgotten = true;
		forget(dead.oldest);
	}
}

/* The runtime has used the handle again, so its former object is gone, whatever we had counted. */
static void displace(struct object *former)
{
	unhash(former);
	former->release_owed = false;
	if (former->refs)
		mark_dead(former);
	if (former->dead)
		forget(former);
}

void object_add(void *any, enum object_kind kind, void *handle, struct context *context,
		struct call *call)
{
	struct object *object = any;
	struct object *former = find_latest(kind, handle);

	object->kind = kind;
	object->handle = handle;
	object->generation = ++generations;
	object->refs = 1;
	object->context = object_pin(context);
	object->thread = layer_thread()->id;
	object->creator = call_name(call ? call->id : CALL_clLinkProgram);
	object->stack = call ? call_site(call) : object->stack;
	if (former)
		displace(former);
	if (handle) {
		if (++n_hashed > n_buckets / BUCKETS_AN_OBJECT)
			grow_buckets();
		link_in_bucket(object);
	}
	list_append(&live, object_pin(object));
	TELL_CLIENTS(created, object);
}

/* Gives up what the layer has in the runtime on the object's behalf. Unlocks. */
static void retire(struct object *object)
{
	struct event *event = (struct event *)object;
	struct queue *queue = (struct queue *)object;

	if (object->kind == OBJECT_KERNEL) {
		kernel_retire((struct kernel *)object);
	} else if (object->kind == OBJECT_PROGRAM) {
		program_retire((struct program *)object);
	} else if (object->kind == OBJECT_QUEUE && queue->side) {
		cl_command_queue side = queue->side;

		queue->side = NULL;
		RUNTIME(clReleaseCommandQueue(side));
	} else if (object->kind == OBJECT_EVENT && event->keeps_queue) {
		event->keeps_queue = false;
		object_let_go(event->command->queue);
	}
}

static void release_in_runtime(const struct object *object)
{
	static const enum call_id releases[] = {
		[OBJECT_DEVICE] = CALL_clReleaseDevice,
		[OBJECT_CONTEXT] = CALL_clReleaseContext,
		[OBJECT_QUEUE] = CALL_clReleaseCommandQueue,
		[OBJECT_MEM] = CALL_clReleaseMemObject,
		[OBJECT_SVM] = CALL_clSVMFree,
		[OBJECT_SAMPLER] = CALL_clReleaseSampler,
		[OBJECT_PROGRAM] = CALL_clReleaseProgram,
		[OBJECT_KERNEL] = CALL_clReleaseKernel,
		[OBJECT_EVENT] = CALL_clReleaseEvent,
	};
	struct call call = {.id = releases[object->kind]};

	if (object->kind == OBJECT_SVM && ((const struct mem *)object)->usm)
		call.id = CALL_clMemFreeINTEL;
	if (object->kind == OBJECT_SVM)
		call.args.clSVMFree = (struct clSVMFree_args){
			object->context ? object->context->object.handle : NULL, object->handle};
	else
		memcpy(&call.args, &object->handle, sizeof(object->handle));
	call_forward(&call);
}

void object_keep(void *object)
{
	if (object_pin(object))
		((struct object *)object)->keeps++;
}

void object_let_go(void *any)
{
	struct object *object = any;

	if (object && --object->keeps == 0 && object->release_owed) {
		object->release_owed = false;
		object->released_at = unknown.calls;
		if (!object->refs)
			retire(object);
		release_in_runtime(object);
	}
	object_unpin(object);
}

void object_retain(struct call *call, struct object *object)
{
	call_forward(call);
	if (!object || object->permanent || call->status != CL_SUCCESS || object->refs++)
		return;
	/* Its handle came from a query on something that kept it alive. */
	if (object->dead)
		list_remove(&dead, object);
	else
		object_pin(object);
	object->dead = false;
	list_append(&live, object);
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyser cannot count the pins that callers hold. */
void object_drop(struct object *object)
{
	if (!object->refs)
		return;
	object_pin(object);
	mark_dead(object);
	TELL_CLIENTS(released, object);
	object_unpin(object);
}

static cl_int invalid_handle_status(enum object_kind kind)
{
	static const cl_int statuses[] = {
		[OBJECT_DEVICE] = CL_INVALID_DEVICE,	   [OBJECT_CONTEXT] = CL_INVALID_CONTEXT,
		[OBJECT_QUEUE] = CL_INVALID_COMMAND_QUEUE, [OBJECT_MEM] = CL_INVALID_MEM_OBJECT,
		[OBJECT_SAMPLER] = CL_INVALID_SAMPLER,	   [OBJECT_PROGRAM] = CL_INVALID_PROGRAM,
		[OBJECT_KERNEL] = CL_INVALID_KERNEL,	   [OBJECT_EVENT] = CL_INVALID_EVENT,
	};

	return statuses[kind];
}

/* The table changes first, because the handle can be reused as soon as the runtime has the call. */
void object_release(struct call *call, struct object *object)
{
	bool counted = object && !object->permanent;

	if (counted && object->refs > 1) {
		object->refs--;
	} else if (counted && object->refs == 1) {
		bool put_off = object->keeps && !object->release_owed;

		object->release_owed |= put_off;
		object_drop(object);
		if (put_off)
			return;
		if (!object->release_owed)
			retire(object);
	} else if (counted && object->release_owed && !object->uncounted) {
		/* One too many, which would take the object from under a held command. */
		call->status = invalid_handle_status(object->kind);
		return;
	}
	call_forward(call);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
