#include "config.h"

#include "testbench/layer/inject/hostile/map-shadow.h"

#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/inject/hostile/poison.h"
#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/memory/page-trap.h"
#include "testbench/layer/sync/happens-before.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUARD_SIZE ((size_t)256 << 10)
#define LEAST_ALIGNMENT 128 /* of the widest OpenCL type */
#define PADDING_PIXELS 16
#define CANARY 0x5ac35ac3U
/* A program may leave any number of mappings open. */
#define MOST_RESIDENT ((size_t)1 << 30)

struct shadow {
	struct trap *trap; /* the guards, and the pages between them */
	char *pages;
	size_t pages_size;
	struct span span; /* the mapped bytes, as one range */
	int protection;
	bool read_only;
	struct side map, unmap;		     /* the latter has no label until it is enqueued */
	const struct command *pending_unmap; /* from its enqueue to its end */
	bool filled;			     /* the map has run */
	bool hidden;			     /* but nobody knows that */
	bool retired;			     /* the unmap has run */
	bool busy;			     /* the engine is copying */
	bool exposed;			     /* a transfer needs it, or a finding has been made */
};

static size_t resident;

static struct shadow *shadow_of(const struct mapping *mapping)
{
	return mapping ? mapping->object.slot[CLIENT_HOSTILE] : NULL;
}

static void protect(struct shadow *shadow)
{
	int protection = shadow->read_only ? PROT_READ : PROT_READ | PROT_WRITE;

	if (!shadow->filled || shadow->hidden || shadow->unmap.label)
		protection = PROT_NONE;
	if (shadow->busy || shadow->exposed)
		protection = PROT_READ | PROT_WRITE;
	if (protection != shadow->protection)
		mprotect(shadow->pages, shadow->pages_size, protection);
	shadow->protection = protection;
}

static void report_outside(const struct shadow *shadow, struct side side, const char *what)
{
	struct violation violation = {
		.rule = RULE_MAP_OVERRUN,
		.sides = {side, shadow->map},
	};

	if (side.stack == shadow->map.stack)
		violation.sides[1] = (struct side){0};
	violation_report(&violation, "the host %s outside the %zu bytes that %s mapped", what,
			 shadow->span.width, shadow->map.label);
}

/* For an access that came at the wrong time, or else was a write to a mapping for reading. */
static void report_inside(const struct shadow *shadow, struct side access)
{
	struct violation violation = {.sides = {access, shadow->map}};

	if (shadow->unmap.label) {
		violation.rule = RULE_USE_AFTER_UNMAP;
		violation.hint =
			"finish with the mapped memory before enqueueing the unmap, and order the unmap after any transfer that uses it";
		/* The specification is unclear about the time until the user event is set. */
		if (shadow->pending_unmap && order_is_gated(shadow->pending_unmap))
			violation.level = LEVEL_WARNING;
		violation.sides[1] = shadow->unmap;
		violation_report(&violation, "a mapped pointer was used after %s",
				 shadow->unmap.label);
	} else if (!shadow->filled || shadow->hidden) {
		violation.rule = RULE_USE_BEFORE_MAP;
		violation_report(
			&violation,
			"the pointer from a non-blocking %s was used before anything had waited for it",
			shadow->map.label);
	} else {
		violation.rule = RULE_READ_MAPPING_WRITTEN;
		violation_report(
			&violation,
			"memory that was mapped only for reading was written, which a device need not see");
	}
}

static void on_access(void *owner, const char *address, struct side access)
{
	struct shadow *shadow = owner;

	if ((uintptr_t)address - (uintptr_t)shadow->pages >= shadow->pages_size)
		report_outside(shadow, access, "touched memory");
	else
		report_inside(shadow, access);
	shadow->exposed = true;
	shadow->protection = PROT_READ | PROT_WRITE;
}

static struct shadow *reserve(size_t pages_size)
{
	struct trap trap = {.size = pages_size + 2 * GUARD_SIZE, .on_access = on_access};
	struct shadow *shadow;

	trap.start = mmap(NULL, trap.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (trap.start == MAP_FAILED)
		return NULL;
	shadow = trap.owner = layer_alloc(sizeof(*shadow));
	shadow->pages = trap.start + GUARD_SIZE;
	shadow->pages_size = pages_size;
	shadow->trap = trap_add(&trap);
	if (shadow->trap)
		return shadow;
	munmap(trap.start, trap.size);
	free(shadow);
	return NULL;
}

/* It ends as near the guard as it can while being aligned as the buffer's own bytes would be. */
static void make_shadow(const struct command *command, struct mapping *mapping)
{
	size_t page = (size_t)getpagesize(), size = span_end(&mapping->host);
	size_t alignment = command->queue->device->alignment;
	size_t skew, pages_size;
	struct shadow *shadow = NULL;

	alignment = alignment < LEAST_ALIGNMENT ? LEAST_ALIGNMENT : alignment;
	skew = mem_is_image(mapping->mem) ? 0 : mapping->span.start % alignment;
	pages_size = (skew + size + page - 1) / page * page;
	if (size <= HOSTILE_LARGEST && resident < MOST_RESIDENT)
		shadow = reserve(pages_size);
	if (!shadow) {
		violation_unchecked("some mappings were too large or too many to be guarded");
		return;
	}
	mapping->pointer =
		shadow->pages + (pages_size - skew - size) / alignment * alignment + skew;
	mapping->object.slot[CLIENT_HOSTILE] = shadow;
	shadow->span = span_range((uintptr_t)mapping->pointer, size);
	shadow->read_only = mapping->flags == CL_MAP_READ;
	shadow->map = side_of_command(command);
	resident += pages_size;
	hostile.counts.shadowed++;
}

/* What the guard pages cannot cover: the rest of the first page, and of the last. */
static void get_slack(const struct shadow *shadow, struct span slack[2])
{
	uintptr_t start = (uintptr_t)shadow->pages, end = span_end(&shadow->span);

	slack[0] = span_range(start, shadow->span.start - start);
	slack[1] = span_range(end, start + shadow->pages_size - end);
}

static void check_slack(const struct shadow *shadow)
{
	struct span slack[2];

	get_slack(shadow, slack);
	if (!poison_is_intact(&slack[0], CANARY) || !poison_is_intact(&slack[1], CANARY))
		report_outside(shadow, shadow->map, "wrote");
}

static void pad_rows(const struct command *command, struct mapping *mapping)
{
	struct span *host = &mapping->host;
	struct violation violation = {
		.rule = RULE_PADDED_ROWS,
		.sides = {side_of_command(command)},
	};

	host->row_pitch = host->width + PADDING_PIXELS * mapping->mem->pixel_size;
	host->slice_pitch = host->row_pitch * host->rows;
	violation_report(&violation, "the mapped image had rows of %zu bytes, %zu bytes apart",
			 host->width, host->row_pitch);
}

void shadow_command(struct command *command)
{
	struct mapping *mapping = command->mapping;

	if (!hostile_does(HOSTILE_SHADOW) || command->kind != COMMAND_MAP || command->flaw ||
	    !mapping || span_is_empty(&mapping->host))
		return;
	if (mapping->mem->host_ptr) {
		violation_unchecked(
			"maps of CL_MEM_USE_HOST_PTR storage and of SVM have no guard pages");
		return;
	}
	if (mapping->host.rows * mapping->host.slices > 1)
		pad_rows(command, mapping);
	make_shadow(command, mapping);
}

void shadow_unmapped(const struct command *command)
{
	struct shadow *shadow = shadow_of(command->mapping);

	if (!shadow)
		return;
	shadow->unmap = side_of_command(command);
	shadow->pending_unmap = command->held && command->status > CL_RUNNING ? command : NULL;
	/*
	 * A transfer that is running now would only fault and open it again. One that the layer
	 * does not know may be using it by right.
	 */
	shadow->exposed = unknown_may_precede(command);
	protect(shadow);
}

void shadow_hide(const struct mapping *mapping, bool hidden)
{
	struct shadow *shadow = shadow_of(mapping);

	if (!shadow)
		return;
	shadow->hidden = hidden;
	protect(shadow);
}

/* A mapping may serve as staging for transfers that are ordered between its map and its unmap. */
static void expose_to_transfer(const struct command *command, const struct access *access)
{
	const struct trap *trap = trap_find(host_address(access->span.start), on_access);
	struct shadow *shadow = trap ? trap->owner : NULL;

	if (!shadow)
		return;
	if (!shadow->filled || shadow->retired)
		report_inside(shadow, side_of_command(command));
	else if (access->span.start < shadow->span.start ||
		 span_end(&access->span) > span_end(&shadow->span))
		report_outside(shadow, side_of_command(command), "had a transfer reach");
	shadow->exposed = true;
	protect(shadow);
}

void shadow_before(const struct command *command)
{
	struct shadow *shadow = shadow_of(command->mapping);

	for (size_t i = 0; !command->skip && i < command->n_accesses; i++)
		if (!command->accesses[i].mem)
			expose_to_transfer(command, &command->accesses[i]);
	if (!shadow)
		return;
	shadow->busy = true;
	protect(shadow);
}

static void end_map(struct shadow *shadow)
{
	struct span slack[2];

	get_slack(shadow, slack);
	poison_fill(&slack[0], CANARY);
	poison_fill(&slack[1], CANARY);
	shadow->filled = true;
}

static void retire(struct shadow *shadow)
{
	if (!shadow->retired)
		resident -= shadow->pages_size;
	shadow->retired = true;
}

static void end_unmap(struct shadow *shadow)
{
	if (shadow->filled)
		check_slack(shadow);
	madvise(shadow->pages, shadow->pages_size, MADV_DONTNEED);
	shadow->exposed = false;
	retire(shadow);
}

/* A command that was terminated comes here without having been in shadow_before(). */
void shadow_after(const struct command *command)
{
	struct shadow *shadow = shadow_of(command->mapping);

	if (!shadow)
		return;
	if (shadow->pending_unmap == command)
		shadow->pending_unmap = NULL;
	shadow->busy = true;
	protect(shadow);
	if (command->kind == COMMAND_MAP)
		end_map(shadow);
	else if (!command->refused)
		end_unmap(shadow);
	shadow->busy = false;
	protect(shadow);
}

void shadow_free(struct mapping *mapping)
{
	struct shadow *shadow = shadow_of(mapping);

	if (!shadow)
		return;
	retire(shadow);
	munmap(shadow->trap->start, shadow->trap->size);
	trap_remove(shadow->trap);
	free(shadow);
}
