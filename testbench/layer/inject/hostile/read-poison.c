/*
 * The destination of a non-blocking read holds poison, and its whole pages are traps, until some
 * thread learns that the read has ended. The runtime reads into a stash meanwhile, so the result
 * does not depend on when the command ran.
 */
#include "config.h"

#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/memory/host-storage.h"
#include "testbench/layer/memory/page-trap.h"
#include "testbench/layer/sync/happens-before.h"

#include <stdlib.h>
#include <string.h>

#define HINT \
	"wait for the read, or make it blocking, before touching its destination; clFlush and sleeping do not wait"

struct veil {
	struct span span;
	char *stash; /* laid out as the destination, whose contents it starts with */
	uint32_t poison;
	struct side read;
	struct trap *trap;
	bool running; /* the runtime has the stash */
	bool lifted, gone, reported;
};

/* The destination and the stash have one layout. */
static void copy(const struct veil *veil, char *to, const char *from)
{
	struct span layout = veil->span;

	layout.start = 0;
	span_copy(to, &layout, from, &layout);
}

static void sprung(void *owner, const char *address, struct side access)
{
	struct veil *veil = owner;
	struct breach breach = {
		.kind = "destination-touched",
		.hint = HINT,
		.sides = {veil->read, access},
	};

	veil->reported = true;
	breach_report(
		&breach,
		"the host touched byte %zu of the destination of %s before anything had waited for that non-blocking read",
		(size_t)((uintptr_t)address - veil->span.start), veil->read.label);
}

/* A frame's pages are left open: once it is dead, a fault there would have no stack to run on. */
static bool can_trap(const struct use *use)
{
	return !use->frame.slot && span_size(&use->span) == span_end(&use->span) - use->span.start;
}

/* Using the destination until a user event is set breaks only the letter of the specification. */
static bool can_veil(const struct use *use)
{
	const struct command *command = use->command;

	return hostile_does(HOSTILE_LATE) && !use->storage && command->held &&
	       command->status > CL_RUNNING && !order_is_gated(command) &&
	       !storage_find(&use->span) && !mem_find_svm(host_address(use->span.start));
}

void veil_draw(const struct use *use)
{
	size_t size = span_end(&use->span) - use->span.start;
	struct veil *veil;
	char *stash;

	if (!can_veil(use))
		return;
	stash = size <= HOSTILE_LARGEST ? malloc(size) : NULL;
	if (!stash) {
		breach_unchecked(
			"the destinations of some non-blocking reads were too large to be poisoned");
		return;
	}
	veil = use->command->slot[CLIENT_HOSTILE] = layer_alloc(sizeof(*veil));
	*veil = (struct veil){use->span, stash, poison_draw_for_veil(),
			      .read = side_of_command(use->command)};
	copy(veil, stash, host_address(use->span.start));
	poison_fill(&veil->span, veil->poison);
	if (can_trap(use))
		veil->trap = trap_pages(&veil->span, TRAP_ANY, sprung, veil);
	hostile.counts.veiled++;
}

static void check_poison(const struct veil *veil, bool was_trapped)
{
	struct breach breach = {.kind = "destination-touched", .hint = HINT, .sides = {veil->read}};

	if (!poison_is_intact(&veil->span, veil->poison)) {
		breach_report(
			&breach,
			"the host wrote to the destination of %s before anything had waited for that non-blocking read",
			veil->read.label);
		return;
	}
	trace_add(&(struct trace){veil->poison, breach.kind, HINT, "the destination of",
				  "before anything had waited for that non-blocking read",
				  veil->read});
	breach.kind = "late-read";
	breach.level = LEVEL_EVIDENCE;
	if (!was_trapped)
		breach_report(
			&breach,
			"the destination of this non-blocking %s held poison until it was waited for",
			veil->read.label);
}

static void *pointer_argument(struct command *command)
{
	return call_arg(command->id, &command->args,
			command->kind == COMMAND_READ ? "pointer" : "to");
}

static void finish(struct command *command, struct veil *veil)
{
	if (!veil->gone)
		copy(veil, host_address(veil->span.start), veil->stash);
	command->slot[CLIENT_HOSTILE] = NULL;
	free(veil->stash);
	free(veil);
}

void veil_lift(struct command *command, bool gone)
{
	struct veil *veil = command->slot[CLIENT_HOSTILE];
	bool was_trapped = veil && veil->trap;

	if (!veil)
		return;
	trap_lift(veil->trap);
	veil->trap = NULL;
	veil->gone |= gone;
	if (!veil->gone && !veil->lifted && !veil->reported)
		check_poison(veil, was_trapped);
	veil->lifted = true;
	if (!veil->running)
		finish(command, veil);
}

void veil_before(struct command *command)
{
	struct veil *veil = command->slot[CLIENT_HOSTILE];
	uintptr_t pointer;

	if (!veil)
		return;
	/* A rectangle starts some way after its pointer. */
	memcpy(&pointer, pointer_argument(command), sizeof(pointer));
	pointer += (uintptr_t)veil->stash - veil->span.start;
	memcpy(pointer_argument(command), &pointer, sizeof(pointer));
	veil->running = true;
}

void veil_after(struct command *command)
{
	struct veil *veil = command->slot[CLIENT_HOSTILE];

	if (!veil)
		return;
	veil->running = false;
	if (veil->lifted)
		finish(command, veil);
}
