#include "config.h"

#include "testbench/layer/inject/hostile/read-poison.h"

#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/inject/hostile/poison.h"
#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/memory/host-storage.h"
#include "testbench/layer/memory/page-trap.h"
#include "testbench/layer/sync/happens-before.h"

#include <stdlib.h>
#include <string.h>

struct read_poison {
	struct span span;
	char *staging; /* laid out as the destination, whose contents it starts with */
	uint32_t poison;
	struct side read;
	struct trap *trap;
	bool running; /* the runtime has the staging block */
	bool ended, gone, reported;
};

/* The destination and the staging block have one layout. */
static void copy(const struct read_poison *state, char *to, const char *from)
{
	struct span layout = state->span;

	layout.start = 0;
	span_copy(to, &layout, from, &layout);
}

static void on_access(void *owner, const char *address, struct side access)
{
	struct read_poison *state = owner;
	struct violation violation = {
		.rule = RULE_DESTINATION_TOUCHED,
		.sides = {state->read, access},
	};

	state->reported = true;
	violation_report(
		&violation,
		"the host touched byte %zu of the destination of %s before anything had waited for that non-blocking read",
		(size_t)((uintptr_t)address - state->span.start), state->read.label);
}

/* A frame's pages are left open: once it is dead, a fault there would have no stack to run on. */
static bool can_trap(const struct use *use)
{
	return !use->frame.slot && span_size(&use->span) == span_end(&use->span) - use->span.start;
}

/* Using the destination until a user event is set breaks only the letter of the specification. */
static bool can_poison(const struct use *use)
{
	const struct command *command = use->command;

	return hostile_does(HOSTILE_LATE) && !use->storage && command->held &&
	       command->status > CL_RUNNING && !order_is_gated(command) &&
	       !host_storage_find(&use->span) && !mem_find_svm(host_address(use->span.start));
}

void read_poison_begin(const struct use *use)
{
	size_t size = span_end(&use->span) - use->span.start;
	struct read_poison *state;
	char *staging;

	if (!can_poison(use))
		return;
	staging = size <= HOSTILE_LARGEST ? malloc(size) : NULL;
	if (!staging) {
		violation_unchecked(
			"the destinations of some non-blocking reads were too large to be poisoned");
		return;
	}
	state = use->command->slot[CLIENT_HOSTILE] = layer_alloc(sizeof(*state));
	*state = (struct read_poison){use->span, staging, poison_draw_for_read(),
				      .read = side_of_command(use->command)};
	copy(state, staging, host_address(use->span.start));
	poison_fill(&state->span, state->poison);
	if (can_trap(use))
		state->trap = trap_pages(&state->span, TRAP_ANY, on_access, state);
	hostile.counts.poisoned_reads++;
}

static void check_poison(const struct read_poison *state, bool was_trapped)
{
	struct violation violation = {.rule = RULE_DESTINATION_TOUCHED, .sides = {state->read}};

	if (!poison_is_intact(&state->span, state->poison)) {
		violation_report(
			&violation,
			"the host wrote to the destination of %s before anything had waited for that non-blocking read",
			state->read.label);
		return;
	}
	poison_origin_add(&(struct poison_origin){
		state->poison, violation.rule, "the destination of",
		"before anything had waited for that non-blocking read", state->read});
	violation.rule = RULE_LATE_READ;
	if (!was_trapped)
		violation_report(
			&violation,
			"the destination of this non-blocking %s held poison until it was waited for",
			state->read.label);
}

static void *pointer_argument(struct command *command)
{
	return call_arg(command->id, &command->args,
			command->kind == COMMAND_READ ? "pointer" : "to");
}

static void finish(struct command *command, struct read_poison *state)
{
	if (!state->gone)
		copy(state, host_address(state->span.start), state->staging);
	command->slot[CLIENT_HOSTILE] = NULL;
	free(state->staging);
	free(state);
}

void read_poison_end(struct command *command, bool gone)
{
	struct read_poison *state = command->slot[CLIENT_HOSTILE];
	bool was_trapped = state && state->trap;

	if (!state)
		return;
	trap_unprotect(state->trap);
	state->trap = NULL;
	state->gone |= gone;
	if (!state->gone && !state->ended && !state->reported)
		check_poison(state, was_trapped);
	state->ended = true;
	if (!state->running)
		finish(command, state);
}

void read_poison_before(struct command *command)
{
	struct read_poison *state = command->slot[CLIENT_HOSTILE];
	uintptr_t pointer;

	if (!state)
		return;
	/* A rectangle starts some way after its pointer. */
	memcpy(&pointer, pointer_argument(command), sizeof(pointer));
	pointer += (uintptr_t)state->staging - state->span.start;
	memcpy(pointer_argument(command), &pointer, sizeof(pointer));
	state->running = true;
}

void read_poison_after(struct command *command)
{
	struct read_poison *state = command->slot[CLIENT_HOSTILE];

	if (!state)
		return;
	state->running = false;
	if (state->ended)
		finish(command, state);
}
