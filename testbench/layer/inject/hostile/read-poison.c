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

#define HINT \
	"wait for the read, or make it blocking, before touching its destination; clFlush and sleeping do not wait"

struct read_poison {
	struct span span;
	char *stash; /* laid out as the destination, whose contents it starts with */
	uint32_t poison;
	struct side read;
	struct trap *trap;
	bool running; /* the runtime has the stash */
	bool lifted, gone, reported;
};

/* The destination and the stash have one layout. */
static void copy(const struct read_poison *read_poison, char *to, const char *from)
{
	struct span layout = read_poison->span;

	layout.start = 0;
	span_copy(to, &layout, from, &layout);
}

static void sprung(void *owner, const char *address, struct side access)
{
	struct read_poison *read_poison = owner;
	struct violation violation = {
		.rule = RULE_DESTINATION_TOUCHED,
		.hint = HINT,
		.sides = {read_poison->read, access},
	};

	read_poison->reported = true;
	violation_report(
		&violation,
		"the host touched byte %zu of the destination of %s before anything had waited for that non-blocking read",
		(size_t)((uintptr_t)address - read_poison->span.start), read_poison->read.label);
}

/* A frame's pages are left open: once it is dead, a fault there would have no stack to run on. */
static bool can_trap(const struct use *use)
{
	return !use->frame.slot && span_size(&use->span) == span_end(&use->span) - use->span.start;
}

/* Using the destination until a user event is set breaks only the letter of the specification. */
static bool can_read_poison(const struct use *use)
{
	const struct command *command = use->command;

	return hostile_does(HOSTILE_LATE) && !use->storage && command->held &&
	       command->status > CL_RUNNING && !order_is_gated(command) &&
	       !storage_find(&use->span) && !mem_find_svm(host_address(use->span.start));
}

void read_poison_draw(const struct use *use)
{
	size_t size = span_end(&use->span) - use->span.start;
	struct read_poison *read_poison;
	char *stash;

	if (!can_read_poison(use))
		return;
	stash = size <= HOSTILE_LARGEST ? malloc(size) : NULL;
	if (!stash) {
		violation_unchecked(
			"the destinations of some non-blocking reads were too large to be poisoned");
		return;
	}
	read_poison = use->command->slot[CLIENT_HOSTILE] = layer_alloc(sizeof(*read_poison));
	*read_poison = (struct read_poison){use->span, stash, poison_draw_for_read_poison(),
					    .read = side_of_command(use->command)};
	copy(read_poison, stash, host_address(use->span.start));
	poison_fill(&read_poison->span, read_poison->poison);
	if (can_trap(use))
		read_poison->trap = trap_pages(&read_poison->span, TRAP_ANY, sprung, read_poison);
	hostile.counts.veiled++;
}

static void check_poison(const struct read_poison *read_poison, bool was_trapped)
{
	struct violation violation = {
		.rule = RULE_DESTINATION_TOUCHED, .hint = HINT, .sides = {read_poison->read}};

	if (!poison_is_intact(&read_poison->span, read_poison->poison)) {
		violation_report(
			&violation,
			"the host wrote to the destination of %s before anything had waited for that non-blocking read",
			read_poison->read.label);
		return;
	}
	poison_origin_add(&(struct poison_origin){
		read_poison->poison, violation.rule, HINT, "the destination of",
		"before anything had waited for that non-blocking read", read_poison->read});
	violation.rule = RULE_LATE_READ;
	if (!was_trapped)
		violation_report(
			&violation,
			"the destination of this non-blocking %s held poison until it was waited for",
			read_poison->read.label);
}

static void *pointer_argument(struct command *command)
{
	return call_arg(command->id, &command->args,
			command->kind == COMMAND_READ ? "pointer" : "to");
}

static void finish(struct command *command, struct read_poison *read_poison)
{
	if (!read_poison->gone)
		copy(read_poison, host_address(read_poison->span.start), read_poison->stash);
	command->slot[CLIENT_HOSTILE] = NULL;
	free(read_poison->stash);
	free(read_poison);
}

void read_poison_lift(struct command *command, bool gone)
{
	struct read_poison *read_poison = command->slot[CLIENT_HOSTILE];
	bool was_trapped = read_poison && read_poison->trap;

	if (!read_poison)
		return;
	trap_lift(read_poison->trap);
	read_poison->trap = NULL;
	read_poison->gone |= gone;
	if (!read_poison->gone && !read_poison->lifted && !read_poison->reported)
		check_poison(read_poison, was_trapped);
	read_poison->lifted = true;
	if (!read_poison->running)
		finish(command, read_poison);
}

void read_poison_before(struct command *command)
{
	struct read_poison *read_poison = command->slot[CLIENT_HOSTILE];
	uintptr_t pointer;

	if (!read_poison)
		return;
	/* A rectangle starts some way after its pointer. */
	memcpy(&pointer, pointer_argument(command), sizeof(pointer));
	pointer += (uintptr_t)read_poison->stash - read_poison->span.start;
	memcpy(pointer_argument(command), &pointer, sizeof(pointer));
	read_poison->running = true;
}

void read_poison_after(struct command *command)
{
	struct read_poison *read_poison = command->slot[CLIENT_HOSTILE];

	if (!read_poison)
		return;
	read_poison->running = false;
	if (read_poison->lifted)
		finish(command, read_poison);
}
