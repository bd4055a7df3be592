#include "config.h"

#include "testbench/layer/memory/pending-uses.h"

#include "testbench/layer/core/engine.h"
#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/sync/happens-before.h"

#include <stdio.h>
#include <string.h>

/* Each command is compared with them all, so their number has to be bounded. */
#define MAX_USES 1024

static struct use uses[MAX_USES];
static size_t n_uses;
/* No use lies outside these addresses, and none has a frame unless the flag is set. */
static size_t lowest, highest;
static bool has_frames;
/* The writers that found no room. While there are any, all memory may change for a good reason. */
static struct command **unrecorded;
static size_t n_unrecorded;
static size_t checksum_limit = (size_t)256 << 10;
static const struct use_listener *listener;

void pending_uses_listen(const struct use_listener *hooks)
{
	listener = hooks;
}

void pending_uses_checksum_everything(void)
{
	checksum_limit = SIZE_MAX;
}

bool pending_uses_exist(void)
{
	return n_uses;
}

/* The first use, from index @p from on, that shares a byte with @p span; or n_uses. */
static size_t next_overlap(const struct span *span, size_t from)
{
	size_t start = span->start, end = span_end(span);

	for (size_t i = from; start < highest && lowest < end && i < n_uses; i++)
		if ((start < uses[i].end) & (uses[i].span.start < end) &&
		    span_overlaps(&uses[i].span, span))
			return i;
	return n_uses;
}

const struct use *pending_uses_find(const struct span *span, bool writing)
{
	for (size_t i = next_overlap(span, 0); i < n_uses; i = next_overlap(span, i + 1))
		if (uses[i].writes || !writing)
			return &uses[i];
	return NULL;
}

const char *use_describe(const struct use *use)
{
	static char text[128];
	const char *role = use->writes ? "the destination of" : "the source of";

	if (use->storage && use->storage->object.kind == OBJECT_SVM)
		role = use->storage->usm ? "USM that is used by" : "SVM that is used by";
	else if (use->storage)
		role = "the CL_MEM_USE_HOST_PTR storage of a buffer that is used by";
	snprintf(text, sizeof(text), "%s %s", role, call_name(use->command->id));
	return text;
}

static bool unmaps_for_reading(const struct command *command)
{
	return command->kind == COMMAND_UNMAP && command->mapping &&
	       command->mapping->flags == CL_MAP_READ;
}

enum violation_level use_level(const struct use *use)
{
	return unmaps_for_reading(use->command) ? LEVEL_WARNING : LEVEL_ERROR;
}

/* The application's own code, which may touch anything and knows what has run before it. */
static bool is_host_code(const struct command *command)
{
	return command->kind == COMMAND_NATIVE || command->kind == COMMAND_SVM_FREE;
}

static bool is_in_engine(const struct command *command)
{
	return command->held && command->status > CL_COMPLETE;
}

/* False if the access has no place in host memory. */
static bool use_of_access(const struct command *command, const struct access *access,
			  struct use *use)
{
	struct mem *root = access->mem ? access->mem->root : NULL;

	*use = (struct use){.span = access->span, .storage = root, .writes = access->writes};
	if (command->kind == COMMAND_MAP || command->kind == COMMAND_UNMAP)
		use->writes = command->kind == COMMAND_MAP;
	if (root && root->host_ptr) {
		use->span.start += (uintptr_t)root->host_ptr;
	} else if (root) {
		if (!command->mapping || !command->mapping->pointer)
			return false;
		use->span = command->mapping->host;
		use->span.start = (uintptr_t)command->mapping->pointer;
		use->storage = NULL;
	}
	return !span_is_empty(&use->span) && !access->is_incidental;
}

static void report_change(const struct use *use)
{
	const struct command *command = use->command;
	struct violation violation = {
		.rule = RULE_SOURCE_CHANGED,
		.level = order_is_gated(command) ? LEVEL_WARNING : LEVEL_ERROR,
		.sides = {side_of_command(command)},
	};

	if (command->kind != COMMAND_UNMAP) {
		violation_report(&violation, "%s (%zu bytes) changed before %s", use_describe(use),
				 span_size(&use->span),
				 violation.level == LEVEL_ERROR
					 ? "anything had waited for that non-blocking transfer"
					 : "the user event that the transfer waits for was set");
		return;
	}
	violation.rule = RULE_USE_AFTER_UNMAP;
	violation_report(&violation, "mapped memory was written after %s", call_name(command->id));
}

/* AddressSanitizer hides free(), and writes to the block. A plain build names that call. */
static bool was_freed_unseen(const struct use *use)
{
	extern int __asan_address_is_poisoned(const volatile void *address) __attribute__((weak));

	return __asan_address_is_poisoned &&
	       __asan_address_is_poisoned(host_address(use->span.start));
}

static void check_sum(struct use *use)
{
	uint64_t sum = use->summed ? checksum(&use->span, checksum_limit) : use->sum;

	if (sum != use->sum && !was_freed_unseen(use))
		report_change(use);
	use->sum = sum;
}

static void yield(const struct use *use, bool gone)
{
	if (listener)
		listener->yielded(use, gone);
}

static void drop(struct use *use, bool gone)
{
	struct command *command = use->command;

	yield(use, gone);
	*use = uses[--n_uses];
	command_unpin(command);
}

/* A held command must not damage memory that has become someone else's. */
static void revoke_use(struct use *use)
{
	struct command *command = use->command;

	if (is_in_engine(command) && command->kind == COMMAND_UNMAP && command->mapping)
		command->mapping->flags = CL_MAP_READ; /* so nothing is copied back */
	else if (is_in_engine(command) && command->kind != COMMAND_MAP)
		command->skip = true;
	drop(use, true);
}

void pending_uses_revoke(const struct span *span,
			 void (*report)(const struct use *use, const void *data), const void *data)
{
	for (size_t i = n_uses; i--;) {
		struct use *use = &uses[i];

		if (is_host_code(use->command) || !span_overlaps(&use->span, span))
			continue;
		if (!use->excused)
			report(use, data);
		revoke_use(use);
	}
}

static struct command *find_excused_under_way(const struct span *span)
{
	for (size_t i = 0; i < n_uses; i++) {
		struct command *command = uses[i].command;

		if (uses[i].excused && !is_host_code(command) && command->held &&
		    command->status == CL_RUNNING && span_overlaps(&uses[i].span, span))
			return command;
	}
	return NULL;
}

static void note_excused(const struct use *use)
{
	struct violation evidence = {.rule = RULE_PENDING_AFTER_FAILED_WAIT,
				     .sides = {side_of_command(use->command)}};

	violation_report(&evidence,
			 "%s was still pending on the caller's arrays after a wait had failed",
			 call_name(use->command->id));
}

void pending_uses_await_excused(const struct span *span)
{
	struct command *command;

	for (size_t i = 0; i < n_uses; i++)
		if (uses[i].excused && !is_host_code(uses[i].command) &&
		    is_in_engine(uses[i].command) && span_overlaps(&uses[i].span, span))
			note_excused(&uses[i]);
	while ((command = command_pin(find_excused_under_way(span)))) {
		engine_await(command);
		command_unpin(command);
	}
}

static void lose_frame(struct use *use)
{
	struct violation violation = {
		.rule = RULE_DEAD_FRAME,
		.level = use_level(use),
		.sides = {side_of_command(use->command)},
	};

	if (!use->excused)
		violation_report(
			&violation,
			"%s is a local variable, and its function returned before anything had waited for the command",
			use_describe(use));
	revoke_use(use);
}

void pending_uses_check_frames(bool all)
{
	uint32_t thread = layer_thread()->id;

	for (size_t i = n_uses; has_frames && i--;)
		if (uses[i].frame.slot && uses[i].command->thread == thread &&
		    (all || frame_is_dead(&uses[i].frame)))
			lose_frame(&uses[i]);
}

void pending_uses_check_before(const struct command *command)
{
	for (size_t i = n_uses; i--;) {
		if (uses[i].command != command)
			continue;
		if (frame_is_dead(&uses[i].frame))
			lose_frame(&uses[i]);
		else
			check_sum(&uses[i]);
	}
}

void pending_uses_check_gated(void)
{
	for (size_t i = 0; i < n_uses; i++)
		if (order_is_gated(uses[i].command))
			check_sum(&uses[i]);
}

static void excuse(struct use *use)
{
	use->excused = true;
	use->summed = false;
	yield(use, false);
}

void pending_uses_excuse_all(void)
{
	for (size_t i = 0; i < n_uses; i++)
		excuse(&uses[i]);
}

void pending_uses_share_all(void)
{
	for (size_t i = 0; i < n_uses; i++) {
		check_sum(&uses[i]);
		uses[i].summed = false;
		yield(&uses[i], false);
	}
}

void pending_uses_forget_all(void)
{
	while (n_uses)
		drop(&uses[n_uses - 1], true);
	while (n_unrecorded)
		command_unpin(unrecorded[--n_unrecorded]);
}

static void end(struct use *use)
{
	if (frame_is_dead(&use->frame)) {
		lose_frame(use);
		return;
	}
	check_sum(use);
	drop(use, false);
}

static bool is_over(const struct command *command)
{
	return order_of_end(command) != ORDER_NONE && !is_in_engine(command);
}

void pending_uses_sweep(void)
{
	while (n_unrecorded && is_over(unrecorded[n_unrecorded - 1]))
		command_unpin(unrecorded[--n_unrecorded]);
	for (size_t i = n_uses; i--;) {
		if (order_of_end(uses[i].command) == ORDER_NONE)
			continue;
		if (is_in_engine(uses[i].command))
			excuse(&uses[i]);
		else
			end(&uses[i]);
	}
}

void pending_uses_end_for(const struct mem *mem)
{
	for (size_t i = n_uses; i--;) {
		const struct command *command = uses[i].command;

		for (size_t a = 0; a < command->n_accesses; a++) {
			const struct mem *used = command->accesses[a].mem;

			if (used && (used == mem || used->root == mem)) {
				end(&uses[i]);
				break;
			}
		}
	}
}

/* Whether two commands on the same bytes are in order is for the monitor to check. */
static void share(const struct span *span, bool may_change)
{
	if (!may_change && !listener)
		return;
	for (size_t i = next_overlap(span, 0); i < n_uses; i = next_overlap(span, i + 1)) {
		if (may_change) {
			check_sum(&uses[i]);
			uses[i].summed = false;
		}
		yield(&uses[i], false);
	}
}

void pending_uses_check_enqueue(const struct command *command)
{
	struct use use;

	if (is_host_code(command))
		pending_uses_excuse_all();
	if (command->opaque)
		pending_uses_share_all();
	for (size_t i = 0; !command->flaw && i < command->n_accesses; i++)
		if (use_of_access(command, &command->accesses[i], &use))
			share(&use.span, use.writes || command->kind == COMMAND_UNMAP);
}

/* Whether the host has to leave the bytes as they are. */
static bool must_stay(const struct use *use)
{
	const struct command *command = use->command;

	if (!use->storage)
		return !use->writes;
	return command->kind == COMMAND_UNMAP && !unmaps_for_reading(command) &&
	       !(use->storage->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

/* A launch stands for the earlier ones of its in-order queue, so that loops take no room. */
static void absorb_earlier_launch(struct use *use)
{
	const struct command *command = use->command;

	if (command->kind != COMMAND_LAUNCH ||
	    command->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		return;
	for (size_t i = 0; i < n_uses; i++) {
		struct use *old = &uses[i];

		if (old->command->kind == COMMAND_LAUNCH && old->command->queue == command->queue &&
		    old->command->thread == command->thread && !is_in_engine(old->command) &&
		    memcmp(&old->span, &use->span, sizeof(use->span)) == 0) {
			use->writes |= old->writes;
			drop(old, false);
			return;
		}
	}
}

static void record(struct use *use)
{
	use->end = span_end(&use->span);
	lowest = n_uses && lowest < use->span.start ? lowest : use->span.start;
	highest = n_uses && highest > use->end ? highest : use->end;
	has_frames = (n_uses && has_frames) || use->frame.slot;
	uses[n_uses++] = *use;
	command_pin(use->command);
}

static void add(struct use *use)
{
	bool alone;

	if (order_of_end(use->command) != ORDER_NONE)
		return;
	absorb_earlier_launch(use);
	if (n_uses == MAX_USES) {
		if (use->writes)
			*LAYER_PUSH(unrecorded, n_unrecorded) = command_pin(use->command);
		violation_unchecked(
			"too many commands were pending at once for the host memory of all to be watched");
		return;
	}
	alone = !n_unrecorded && !pending_uses_find(&use->span, !use->writes);
	if (alone && !use->storage && unknown_may_precede(use->command)) {
		violation_unchecked(
			"changes to the host memory of non-blocking transfers that came after an extension's commands");
		alone = false;
	}
	use->summed = alone && !use->excused && must_stay(use);
	if (use->summed)
		use->sum = checksum(&use->span, checksum_limit);
	if (use->summed && span_size(&use->span) > checksum_limit)
		violation_unchecked("the sources of large non-blocking writes were only sampled");
	record(use);
	if (listener && alone && use->writes && !use->excused)
		listener->claimed(use);
}

void pending_uses_begin(struct command *command, bool succeeded)
{
	struct use use = {command, span_range(0, SIZE_MAX), .writes = true, .excused = true};

	if (command->blocking || command->flaw || (!succeeded && !is_in_engine(command)))
		return;
	if (is_host_code(command)) {
		add(&use);
		return;
	}
	for (size_t i = 0; i < command->n_accesses; i++) {
		/* An unmap hands a plain mapping's memory back to the runtime. */
		if (!use_of_access(command, &command->accesses[i], &use) ||
		    (command->kind == COMMAND_UNMAP && !use.storage))
			continue;
		use.command = command;
		use.excused = !succeeded;
		use.frame = frame_find(use.span.start);
		add(&use);
	}
}
