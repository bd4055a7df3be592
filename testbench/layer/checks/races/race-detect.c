#include "config.h"

#include "testbench/layer/checks/races/race-detect.h"

#include "testbench/layer/checks/races/call-path.h"
#include "testbench/layer/checks/races/watched-region.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/inject/scheduler/scheduler.h"
#include "testbench/layer/sync/happens-before.h"
#include "util/rng.h"

#include <stdio.h>
#include <stdlib.h>

/* A mark takes many times the memory that it stands for. */
#define MAX_MARKED_BYTES (256 << 10)
#define LABEL_SIZE 64

static uintptr_t library_bias;
static struct {
	uintptr_t start, end;
} exempt;

static uint64_t n_accesses;
/*
 * The latest access by which two threads met at a volatile flag. One may have told the other of
 * anything before that, and the other may have passed it on.
 */
static uint64_t last_flag_race;

/* The scenario's races. A loop meets the same one again and again, and stacks are slow to make. */
static struct pair {
	uintptr_t earlier, later;
	enum violation_level level;
} * pairs;
static size_t n_pairs;

void race_detect_begin_scenario(void)
{
	n_pairs = 0;
	exempt.start = exempt.end = 0;
}

void race_detect_set_bias(uintptr_t bias)
{
	library_bias = bias;
}

void race_detect_exempt(const void *start, size_t size)
{
	exempt.start = (uintptr_t)start;
	exempt.end = exempt.start + size;
}

static uintptr_t site_of(const struct mark *mark)
{
	return rng_derive((uintptr_t)mark->caller, mark->stack);
}

static bool is_new(struct pair pair)
{
	for (size_t i = 0; i < n_pairs; i++)
		if (pairs[i].earlier == pair.earlier && pairs[i].later == pair.later &&
		    pairs[i].level <= pair.level)
			return false;
	*LAYER_PUSH(pairs, n_pairs) = pair;
	return true;
}

static struct side side_of(const struct mark *mark, char label[LABEL_SIZE])
{
	snprintf(label, LABEL_SIZE, "%s%s%s%s", mark->flags & DATA_WRITE ? "written" : "read",
		 mark->flags & DATA_ATOMIC && !mark->name ? " atomically" : "",
		 mark->name ? " by " : "", mark->name ? mark->name : "");
	return (struct side){label, mark->thread,
			     mark->caller ? call_path_to_stack(mark->stack, mark->caller)
					  : mark->stack};
}

static void report(const struct region *region, uintptr_t address, const struct mark *earlier,
		   const struct mark *later)
{
	bool on_flag = (earlier->flags | later->flags) & DATA_VOLATILE;
	bool is_uncertain = on_flag || earlier->serial < last_flag_race;
	enum violation_level level = is_uncertain ? LEVEL_WARNING : LEVEL_ERROR;

	if (on_flag)
		last_flag_race = later->serial;
	if (!is_new((struct pair){site_of(earlier), site_of(later), level}))
		return;
	schedule_note_race(earlier->caller, later->caller);

	/* The line to look at is a write's. */
	const struct mark *first = later->flags & DATA_WRITE ? later : earlier;
	const struct mark *second = first == later ? earlier : later;
	char labels[2][LABEL_SIZE];
	const struct mark *direct = first->name ? second : first;
	uintptr_t origin = region->kind == REGION_STATICS ? library_bias : region->start;
	struct violation violation = {
		.rule = RULE_DATA_RACE,
		.level = level,
		.hint = "hold one lock around both, or use C11 atomics, with release and acquire if they hand data over",
		.sides = {side_of(first, labels[0]), side_of(second, labels[1])},
		.memory = {region->kind, address - origin, region->end - region->start,
			   (uintptr_t)direct->caller - library_bias},
	};

	violation_report(&violation, "is %s on one thread and %s on another, in no order%s",
			 labels[0], labels[1],
			 on_flag	? ": it is volatile, which orders nothing in C"
			 : is_uncertain ? ", unless by a volatile flag, which the rig cannot judge"
					: "");
}

static bool conflict(const struct mark *a, const struct mark *b)
{
	return (a->flags | b->flags) & DATA_WRITE && !(a->flags & b->flags & DATA_ATOMIC);
}

static bool precedes(const struct mark *mark)
{
	return order_of_moment(mark->moment) == ORDER_KNOWN;
}

/* @p base is the cell's address. */
static void check(const struct region *region, uintptr_t base, const struct cell *cell,
		  const struct mark *mark)
{
	for (size_t i = 0; i < cell->n_marks; i++) {
		const struct mark *earlier = &cell->marks[i];
		unsigned common = earlier->bytes & mark->bytes;

		if (!common || !conflict(earlier, mark) || precedes(earlier))
			continue;

		uintptr_t address = base + (unsigned)__builtin_ctz(common);

		if (address < exempt.start || address >= exempt.end)
			report(region, address, earlier, mark);
	}
}

/* Whether all that races with @p earlier from now on will race with @p mark too, and as surely. */
static bool stands_for(const struct mark *mark, const struct mark *earlier)
{
	return !(earlier->flags & ~mark->flags & DATA_WRITE) &&
	       !(mark->flags & ~earlier->flags & (DATA_ATOMIC | DATA_VOLATILE)) &&
	       precedes(earlier);
}

static void remember(struct cell *cell, const struct mark *mark)
{
	size_t kept = 0;

	for (size_t i = 0; i < cell->n_marks; i++) {
		struct mark *earlier = &cell->marks[i];

		if (earlier->bytes & mark->bytes && stands_for(mark, earlier))
			earlier->bytes &= (uint8_t)~mark->bytes;
		if (earlier->bytes)
			cell->marks[kept++] = *earlier;
	}
	if (kept == cell->n_marks)
		cell->marks = layer_resize(cell->marks, (kept + 1) * sizeof(*mark));
	cell->marks[kept] = *mark;
	cell->n_marks = kept + 1;
}

/* The bytes of the cell at @p base that lie between @p start and @p end. */
static uint8_t bytes_within(uintptr_t base, uintptr_t start, uintptr_t end)
{
	uintptr_t first = start > base ? start - base : 0;
	uintptr_t last = end - base < CELL_BYTES ? end - base : CELL_BYTES;

	return (uint8_t)((1U << last) - (1U << first));
}

static bool check_access(const struct data_access *access, uint32_t stack, size_t marked_bytes)
{
	uintptr_t start = (uintptr_t)access->address;
	struct region *region = access->size ? region_at(start) : NULL;

	if (!region)
		return false;

	uintptr_t end = access->size < region->end - start ? start + access->size : region->end;
	struct mark mark = {
		.moment = order_now(),
		.serial = ++n_accesses,
		.caller = access->caller,
		.name = access->name,
		.stack = access->caller ? call_path_get() : stack,
		.thread = layer_thread()->id,
		.flags = (uint8_t)access->flags,
	};

	for (uintptr_t base = start - start % CELL_BYTES; base < end; base += CELL_BYTES) {
		bool marks = marked_bytes && base < start + marked_bytes;
		struct cell *cell = region_cell(region, base, marks);

		mark.bytes = bytes_within(base, start, end);
		if (cell)
			check(region, base, cell, &mark);
		if (cell && marks)
			remember(cell, &mark);
	}
	return true;
}

bool race_detect_access(const struct data_access *access)
{
	bool is_own = check_access(access, 0, MAX_MARKED_BYTES);

	if (is_own && access->size > MAX_MARKED_BYTES)
		violation_unchecked(
			"some data races beyond the first 256 KiB of a large copy or fill");
	return is_own;
}

void race_detect_output(struct call *call, const void *address, size_t size)
{
	if (region_at((uintptr_t)address))
		check_access(
			&(struct data_access){address, size, DATA_WRITE, NULL, call_name(call->id)},
			call_stack(call), size);
}

void race_detect_freeing(const struct data_access *access)
{
	check_access(access, 0, 0);
}
