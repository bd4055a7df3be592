#include "config.h"

#include "testbench/layer/memory/heap-blocks.h"

#include "testbench/layer/memory/checksum.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct block {
	uintptr_t start;
	size_t size;
	struct side allocation;
	bool is_kept;
	struct block *next_to_scan;
};

/* All blocks of one stack that are kept, or all that are not. */
struct leak {
	const struct block *first;
	size_t count;
};

struct leaks {
	struct leak *items;
	size_t count;
};

static void *tree; /* of blocks, which are equal if they overlap */

static uintptr_t last_byte(const struct block *block)
{
	return block->start + block->size - (block->size > 0);
}

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;

	return (a->start > last_byte(b)) - (b->start > last_byte(a));
}

static struct block *find(uintptr_t start, size_t size)
{
	struct block **found =
		tfind(&(struct block){.start = start, .size = size}, &tree, compare_blocks);

	return found ? *found : NULL;
}

static void remove_block(struct block *block)
{
	tdelete(block, &tree, compare_blocks);
	free(block);
}

void heap_blocks_add(const void *start, size_t size, struct side allocation)
{
	struct block *block;

	/* What it overlaps has been freed unseen. */
	while ((block = find((uintptr_t)start, size)))
		remove_block(block);
	block = layer_alloc(sizeof(*block));
	*block = (struct block){(uintptr_t)start, size, .allocation = allocation};
	if (!tsearch(block, &tree, compare_blocks))
		free(block);
}

void heap_blocks_remove(const void *start)
{
	struct block *block = find((uintptr_t)start, 1);

	if (block)
		remove_block(block);
}

static void mark(uintptr_t pointer, struct block **to_scan)
{
	struct block *block = pointer ? find(pointer, 1) : NULL;

	if (!block || block->is_kept)
		return;
	block->is_kept = true;
	block->next_to_scan = *to_scan;
	*to_scan = block;
}

static void scan(uintptr_t start, size_t size, struct block **to_scan)
{
	uintptr_t word;

	for (size_t i = -start % sizeof(word); i + sizeof(word) <= size; i += sizeof(word)) {
		memcpy(&word, host_address(start + i), sizeof(word));
		mark(word, to_scan);
	}
}

void heap_blocks_mark_kept(const struct span *roots, size_t count)
{
	struct block *to_scan = NULL;

	for (size_t i = 0; tree && i < count; i++)
		scan(roots[i].start, roots[i].width, &to_scan);
	/* glibc gives NULL for a key that is not in use. */
	for (pthread_key_t key = 0; tree && key < PTHREAD_KEYS_MAX; key++)
		mark((uintptr_t)pthread_getspecific(key), &to_scan);
	while (to_scan) {
		const struct block *block = to_scan;

		to_scan = block->next_to_scan;
		scan(block->start, block->size, &to_scan);
	}
}

static void count_block(const void *node, VISIT visit, void *data)
{
	const struct block *block = *(const struct block *const *)node;
	struct leaks *leaks = data;
	size_t i = 0;

	if (visit != postorder && visit != leaf)
		return;
	while (i < leaks->count &&
	       (leaks->items[i].first->allocation.stack != block->allocation.stack ||
		leaks->items[i].first->is_kept != block->is_kept))
		i++;
	if (i == leaks->count)
		LAYER_PUSH(leaks->items, leaks->count)->first = block;
	leaks->items[i].count++;
}

/* By stack, which is by age: addresses differ from run to run. */
static int compare_leaks(const void *left, const void *right)
{
	uint32_t a = ((const struct leak *)left)->first->allocation.stack;
	uint32_t b = ((const struct leak *)right)->first->allocation.stack;

	return (a > b) - (a < b);
}

static void report(const struct leak *leak)
{
	const struct block *block = leak->first;
	struct violation violation = {
		.rule = RULE_LEAK,
		.level = block->is_kept ? LEVEL_WARNING : LEVEL_ERROR,
		.subject = LEAK_OF_HOST_MEMORY,
		.hint = block->is_kept
				? "free it in the shutdown, so that the library can be unloaded"
				: "free it on every path, those for errors included",
		.amount = leak->count,
		.sides = {side_labelled(block->allocation, "allocated")},
	};

	violation_report(&violation, "the memory from %s is never freed%s", block->allocation.label,
			 block->is_kept ? ", though a variable still leads to it" : "");
}

void heap_blocks_report(void)
{
	struct leaks leaks = {0};

	twalk_r(tree, count_block, &leaks);
	if (leaks.count)
		qsort(leaks.items, leaks.count, sizeof(*leaks.items), compare_leaks);
	for (size_t i = 0; i < leaks.count; i++)
		report(&leaks.items[i]);
	free(leaks.items);
}

void heap_blocks_clear(void)
{
	tdestroy(tree, free);
	tree = NULL;
}
