/*
 * One run cannot show what more work would leak, so this looks for replacement: a call makes the
 * same thing again, after some work, and the earlier one is never used from then on. A set of
 * buffers that is made in a loop, a pool that fills on demand and a cache of different programs
 * are not like that.
 */
#include "config.h"

#include "testbench/layer/checks/leak-growth.h"

#include "testbench/layer/checks/monitor.h"
#include "testbench/layer/core/call-stack.h"
#include "testbench/layer/core/program-object.h"
#include "util/digest.h"
#include "util/rng.h"

#include <stdlib.h>

/*
 * How many replacements show growth. A helper function may serve two phases of a program, and each
 * of a few threads may have its own object.
 */
#define BY_ONE_STACK 1
#define BY_ONE_THREAD 2
#define BY_ANY 8

static struct work done;
static uint64_t newest;

void leak_growth_note_creation(struct object *object)
{
	newest = object->generation;
	state_of(object)->work_before = done;
}

static void note_use(const void *object)
{
	if (object)
		state_of(object)->used_after = newest;
}

void leak_growth_note_command(struct command *command)
{
	const struct kernel *kernel = command->launch.kernel;

	done.commands++;
	done.launches += command->kind == COMMAND_LAUNCH;
	note_use(command->queue);
	note_use(command->queue ? command->queue->object.context : NULL);
	for (size_t i = 0; i < command->n_accesses; i++) {
		note_use(command->accesses[i].mem);
		note_use(command->accesses[i].mem ? command->accesses[i].mem->root : NULL);
	}
	note_use(kernel);
	note_use(kernel ? kernel->program : NULL);
}

static uint64_t identify_program(const struct program *program)
{
	uint64_t digest = digest_bytes(0, program->text, program->size);

	for (size_t i = 0; i < program->n_binaries; i++)
		digest = digest_bytes(digest, program->binaries[i].data, program->binaries[i].size);
	for (const struct build *build = program->builds; build; build = build->earlier) {
		digest = digest_text(digest, build->options);
		for (size_t i = 0; i < build->n_inputs; i++)
			digest = rng_derive(digest, identify_program(build->inputs[i].program));
	}
	return digest;
}

/* What tells objects of one kind and call from others that could not stand in for them. */
static uint64_t identify(const struct object *object)
{
	const struct kernel *kernel = (const struct kernel *)object;
	const struct mapping *mapping = (const struct mapping *)object;

	switch (object->kind) {
	case OBJECT_PROGRAM:
		return identify_program((const struct program *)object);
	case OBJECT_KERNEL:
		return digest_text(kernel->program ? identify_program(kernel->program) : 0,
				   kernel->name);
	case OBJECT_QUEUE:
		return (uintptr_t)((const struct queue *)object)->device;
	case OBJECT_MAPPING:
		return mapping->mem->object.refs ? mapping->mem->object.generation : 0;
	default:
		return 0;
	}
}

static int compare_series(const void *left, const void *right)
{
	const struct object *a = *(struct object *const *)left, *b = *(struct object *const *)right;
	uint64_t x = state_of(a)->series, y = state_of(b)->series;

	if (x != y)
		return x < y ? -1 : 1;
	return (a->generation > b->generation) - (a->generation < b->generation);
}

/* Transfers count only where no launch follows, since they may be part of setting up. */
static bool has_work_between(const struct object *earlier, const struct object *later)
{
	struct work a = state_of(earlier)->work_before, b = state_of(later)->work_before;
	bool is_transfer = later->kind == OBJECT_MAPPING ||
			   (later->kind == OBJECT_EVENT && !((const struct event *)later)->user);

	return a.launches != b.launches ||
	       (a.commands != b.commands && (is_transfer || b.launches == done.launches));
}

/* @p series is oldest first. */
static bool grows(struct object *const *series, size_t count)
{
	const struct object *last = series[count - 1], *counted = last;
	size_t by_stack = 0, by_thread = 0, by_any = 0, abandoned = 0;

	for (size_t i = count - 1; i--;) {
		const struct object *object = series[i];

		if (state_of(object)->used_after >= last->generation)
			continue;
		abandoned++;
		if (!has_work_between(object, last))
			continue;
		by_stack += object->thread == last->thread && object->stack == last->stack;
		/* Those that are made together count as one. */
		if (!has_work_between(object, counted))
			continue;
		by_thread += object->thread == last->thread;
		by_any++;
		counted = object;
	}
	return by_stack >= BY_ONE_STACK || by_thread >= BY_ONE_THREAD || by_any >= BY_ANY ||
	       (abandoned >= BY_ANY && state_of(last)->work_before.launches == done.launches);
}

void leak_growth_judge(struct object *const *objects, size_t count)
{
	if (!count)
		return;

	struct object **leaked = layer_copy(objects, count * sizeof(*objects));

	for (size_t i = 0; i < count; i++)
		state_of(leaked[i])->series = rng_derive(
			rng_derive(stack_hash_of_caller(leaked[i]->stack), leaked[i]->kind),
			identify(leaked[i]));
	qsort(leaked, count, sizeof(*leaked), compare_series);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count &&
		       state_of(leaked[end])->series == state_of(leaked[start])->series)
			end++;

		bool is_growing = grows(leaked + start, end - start);

		for (size_t i = start; i < end; i++)
			state_of(leaked[i])->grows = is_growing;
	}
	free(leaked);
}
