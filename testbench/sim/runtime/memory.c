#include "config.h"

#include "testbench/sim/runtime/memory.h"

#include "testbench/sim/runtime/pages.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TAINTS_PER_READ 64

struct description {
	struct sim_finding finding;
	const char *source;
	struct description *older; /* another thread may still be reading it */
};

struct taint {
	uint64_t kernel;
	uint32_t site, origin;
	struct description *description;
	bool is_silent;
};

static struct {
	struct taint *items;
	size_t count, room;
	bool lock;
} taints;

uint32_t taint_add(uint64_t kernel, uint32_t site, uint32_t origin)
{
	size_t i;

	spin_lock(&taints.lock);
	for (i = taints.count; i > 0; i--) {
		const struct taint *taint = &taints.items[i - 1];

		if (taint->kernel == kernel && taint->site == site && taint->origin == origin)
			break;
	}
	if (!i &&
	    array_reserve(&taints.items, &taints.room, taints.count + 1, sizeof(struct taint))) {
		taints.items[taints.count] = (struct taint){kernel, site, origin, NULL, true};
		i = ++taints.count;
	}
	spin_unlock(&taints.lock);
	return i ? ORIGIN_TAINT | (uint32_t)(i - 1) : 0;
}

static const char *keep(const char *text)
{
	const char *copy = text ? strdup(text) : NULL;

	return text && !copy ? "" : copy;
}

/* The kernel may be unloaded before the host reads what it stored. */
static struct description *copy_description(const struct sim_finding *from, const char *source)
{
	size_t n_frames = 0;
	struct description *copy;
	struct sim_frame *frame;

	for (size_t i = 0; i < from->n_sides; i++)
		n_frames += from->sides[i].n_frames;
	copy = calloc(1, sizeof(*copy) + n_frames * sizeof(*frame));
	if (!copy)
		return NULL;
	copy->finding = *from;
	copy->finding.kernel = keep(from->kernel);
	copy->finding.message = keep(from->message);
	copy->finding.subject = keep(from->subject);
	copy->source = keep(source);
	frame = (struct sim_frame *)(copy + 1);
	for (size_t i = 0; i < from->n_sides; i++) {
		copy->finding.sides[i].frames = frame;
		for (size_t k = 0; k < from->sides[i].n_frames; k++) {
			const struct sim_frame *old = &from->sides[i].frames[k];

			*frame++ = (struct sim_frame){keep(old->function), keep(old->file),
						      keep(old->text), old->line};
		}
	}
	return copy;
}

void taint_describe(uint32_t origin, const struct sim_finding *finding, const char *source)
{
	struct description *found;
	struct taint *taint;

	spin_lock(&taints.lock);
	taint = &taints.items[origin & ~ORIGIN_TAINT];
	found = taint->description;
	if (finding && (!found || strcmp(found->finding.message, finding->message) != 0)) {
		found = copy_description(finding, source);
		if (found) {
			found->older = taint->description;
			taint->description = found;
		}
	}
	taint->is_silent = !finding || !taint->description;
	spin_unlock(&taints.lock);
}

const struct sim_finding *taint_get(uint32_t origin, const char **source)
{
	const struct sim_finding *finding = NULL;
	const struct taint *taint;

	spin_lock(&taints.lock);
	taint = &taints.items[origin & ~ORIGIN_TAINT];
	if (!taint->is_silent) {
		finding = &taint->description->finding;
		*source = taint->description->source;
	}
	spin_unlock(&taints.lock);
	return finding;
}

struct sim_memory *sim_memory_new(size_t size, bool is_written)
{
	struct sim_memory *memory = calloc(1, sizeof(*memory));

	if (memory) {
		memory->size = size;
		memory->unwritten_from = is_written ? size : 0;
	}
	return memory;
}

void sim_memory_free(struct sim_memory *memory)
{
	if (!memory)
		return;
	pages_free(memory->shadow, memory->size);
	pages_free(memory->origins, memory->size + sizeof(uint32_t));
	free(memory);
}

bool memory_prepare(struct sim_memory *memory)
{
	size_t from = memory->unwritten_from;

	if (!memory->shadow)
		memory->shadow = pages_alloc(memory->size);
	if (!memory->origins)
		memory->origins = pages_alloc(memory->size + sizeof(uint32_t));
	if (!memory->shadow || !memory->origins)
		return false;
	if (from < memory->size) {
		pages_expect_use(memory->shadow, memory->size);
		memset(memory->shadow + from, 0xff, memory->size - from);
		memory->unwritten_from = memory->size;
		memory->has_unwritten = true;
	}
	return true;
}

static size_t clip(const struct sim_memory *memory, size_t offset, size_t size)
{
	if (offset > memory->size)
		return 0;
	return size < memory->size - offset ? size : memory->size - offset;
}

static void reset(struct sim_memory *memory, size_t unwritten_from)
{
	if (memory->has_unwritten)
		pages_clear(memory->shadow, memory->size);
	if (memory->has_taints)
		pages_clear(memory->origins, memory->size + sizeof(uint32_t));
	memory->has_unwritten = memory->has_taints = false;
	memory->unwritten_from = unwritten_from;
}

/* Without a shadow nothing can be followed, and the safe side is that all is written. */
static bool prepare_or_give_up(struct sim_memory *memory)
{
	if (memory_prepare(memory))
		return true;
	reset(memory, memory->size);
	return false;
}

void sim_memory_write(struct sim_memory *memory, size_t offset, size_t size)
{
	size = clip(memory, offset, size);
	if (size == memory->size) {
		reset(memory, size);
	} else if (!memory->has_unwritten && offset <= memory->unwritten_from) {
		if (offset + size > memory->unwritten_from)
			memory->unwritten_from = offset + size;
	} else if (size && prepare_or_give_up(memory)) {
		memset(memory->shadow + offset, 0, size);
	}
}

void sim_memory_discard(struct sim_memory *memory, size_t offset, size_t size)
{
	size = clip(memory, offset, size);
	if (size == memory->size) {
		reset(memory, 0);
	} else if (size && prepare_or_give_up(memory)) {
		memset(memory->shadow + offset, 0xff, size);
		memory->has_unwritten = true;
		for (size_t word = offset / 4; memory->has_taints && 4 * word < offset + size;
		     word++)
			memory->origins[word] = 0;
	}
}

static bool is_all_written(const struct sim_memory *memory, size_t offset, size_t size)
{
	const uint8_t *shadow = memory->shadow;

	if (offset + size > memory->unwritten_from)
		return false;
	return !size || !memory->has_unwritten ||
	       (!shadow[offset] && !memcmp(shadow + offset, shadow + offset + 1, size - 1));
}

void sim_memory_copy(struct sim_memory *to, size_t to_offset, struct sim_memory *from,
		     size_t from_offset, size_t size)
{
	size = clip(to, to_offset, clip(from, from_offset, size));
	if (from_offset >= from->unwritten_from) {
		sim_memory_discard(to, to_offset, size);
		return;
	}
	if (is_all_written(from, from_offset, size) || !prepare_or_give_up(from) ||
	    !prepare_or_give_up(to)) {
		sim_memory_write(to, to_offset, size);
		return;
	}
	memmove(to->shadow + to_offset, from->shadow + from_offset, size);
	to->has_unwritten = true;
	to->has_taints |= from->has_taints;
	for (size_t i = 0; to->has_taints && i < size; i++)
		if (to->shadow[to_offset + i])
			to->origins[(to_offset + i) / 4] = from->origins[(from_offset + i) / 4];
}

void memory_assume_written(struct sim_memory *memory, size_t offset, size_t size)
{
	if (!memory->has_taints) {
		sim_memory_write(memory, offset, size);
		return;
	}
	for (size_t i = offset; i < offset + size; i++)
		if (!memory->origins[i / 4])
			memory->shadow[i] = 0;
}

void sim_memory_read(struct sim_memory *memory, size_t offset, size_t size, sim_report_fn *report,
		     void *context)
{
	uint32_t seen[MAX_TAINTS_PER_READ];
	size_t n_seen = 0, end = offset + clip(memory, offset, size);

	for (size_t i = offset; memory->has_taints && i < end && n_seen < MAX_TAINTS_PER_READ;
	     i++) {
		uint32_t origin = memory->shadow[i] ? memory->origins[i / 4] : 0;
		const struct sim_finding *finding;
		const char *source;
		size_t k = 0;

		while (origin && k < n_seen && seen[k] != origin)
			k++;
		if (!origin || k < n_seen)
			continue;
		seen[n_seen++] = origin;
		finding = taint_get(origin, &source);
		if (finding)
			report(context, finding);
	}
}
