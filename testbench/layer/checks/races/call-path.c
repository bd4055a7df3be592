#include "config.h"

#include "testbench/layer/checks/races/call-path.h"

#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/layer.h"
#include "util/rng.h"

#include <stdlib.h>

/* Deeper calls are only counted. */
#define MAX_DEPTH 128
#define SHOWN_FRAMES 24
#define BUCKETS 4096

/* A path is its last call and the path before that. Ids are indices from 1. */
static struct node {
	const void *caller;
	uint32_t parent, next_in_bucket;
} * nodes;
static size_t n_nodes;
static uint32_t buckets[BUCKETS];

struct calls {
	size_t depth, n_known; /* the first n_known have their ids */
	const void *callers[MAX_DEPTH];
	uint32_t ids[MAX_DEPTH];
};

static _Thread_local struct calls *own __attribute__((tls_model("initial-exec")));

void call_path_begin_thread(void)
{
	own = own ?: layer_alloc(sizeof(*own));
}

void call_path_end_thread(void)
{
	free(own);
	own = NULL;
}

void call_path_enter(const void *caller)
{
	if (own && own->depth++ < MAX_DEPTH)
		own->callers[own->depth - 1] = caller;
}

void call_path_leave(void)
{
	if (own && own->depth && --own->depth < own->n_known)
		own->n_known = own->depth;
}

static uint32_t extend(uint32_t parent, const void *caller)
{
	uint32_t *bucket = &buckets[rng_derive(parent, (uintptr_t)caller) % BUCKETS];

	for (uint32_t id = *bucket; id; id = nodes[id - 1].next_in_bucket)
		if (nodes[id - 1].parent == parent && nodes[id - 1].caller == caller)
			return id;
	*LAYER_PUSH(nodes, n_nodes) = (struct node){caller, parent, *bucket};
	return *bucket = (uint32_t)n_nodes;
}

uint32_t call_path_get(void)
{
	if (!own || !own->depth || own->depth > MAX_DEPTH)
		return 0;
	for (size_t i = own->n_known; i < own->depth; i++)
		own->ids[i] = extend(i ? own->ids[i - 1] : 0, own->callers[i]);
	own->n_known = own->depth;
	return own->ids[own->depth - 1];
}

uint32_t call_path_to_stack(uint32_t path, const void *caller)
{
	void *frames[SHOWN_FRAMES] = {(void *)caller};
	size_t count = 1;

	/* The first call of all came from code that is not the target's. */
	for (; path && nodes[path - 1].parent && count < SHOWN_FRAMES;
	     path = nodes[path - 1].parent)
		frames[count++] = (void *)nodes[path - 1].caller;
	return stack_of_addresses(frames, count);
}
