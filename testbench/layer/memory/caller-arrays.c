#include "config.h"

#include "testbench/layer/memory/caller-arrays.h"

#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/memory/host-storage.h"
#include "testbench/layer/memory/page-trap.h"
#include "testbench/layer/memory/pending-uses.h"

#include <stdlib.h>
#include <string.h>

struct tracked_array {
	struct caller_array array;
	const struct thread *thread;
	uint64_t sum;
	struct trap *trap;   /* for writes, while only the driver's code could make them */
	struct side covered; /* the creation of a buffer over it that kernels may write */
	bool transferred_to; /* or mapped */
	bool write_reported; /* a write into it has been reported */
	size_t reached;	     /* the bytes up to the end of its furthest transfer or buffer */
	struct side furthest;
};

static struct tracked_array *arrays;
static size_t n_arrays;
static uint64_t compared;

static struct span span_of(const struct tracked_array *tracked)
{
	return span_range((uintptr_t)tracked->array.start, tracked->array.size);
}

static uint64_t sum_of(const struct tracked_array *tracked)
{
	struct span span = span_of(tracked);

	return checksum(&span, SIZE_MAX);
}

void caller_arrays_visit(void (*visit)(const struct caller_array *array))
{
	for (size_t i = 0; i < n_arrays; i++)
		if (arrays[i].thread == layer_thread())
			visit(&arrays[i].array);
}

uint64_t caller_arrays_take_count(void)
{
	uint64_t count = compared;

	compared = 0;
	return count;
}

/* The array that @p span is meant for: the one that it starts in or just after, or runs into. */
static struct tracked_array *find(const struct span *span)
{
	struct tracked_array *reached = NULL;

	for (size_t i = 0; !span_is_empty(span) && i < n_arrays; i++) {
		struct span own = span_of(&arrays[i]);

		if (span->start == own.start ||
		    span->start - own.start < own.width + arrays[i].array.margin)
			return &arrays[i];
		if (span_overlaps(span, &own))
			reached = &arrays[i];
	}
	return reached;
}

/* How many bytes from the start of @p span on are the array's. */
static size_t room_in(const struct tracked_array *tracked, const struct span *span)
{
	size_t offset = span->start - (uintptr_t)tracked->array.start;

	return offset < tracked->array.size ? tracked->array.size - offset : 0;
}

/* True if it stays within the array. */
static bool check_extent(struct tracked_array *tracked, const struct span *span, struct side side,
			 const char *verb)
{
	ptrdiff_t offset = (ptrdiff_t)(span->start - (uintptr_t)tracked->array.start);
	size_t length = span_end(span) - span->start;
	struct violation violation = {
		.rule = RULE_TRANSFER_OVERRUN,
		.sides = {side},
	};

	compared++;
	if ((size_t)offset + length > tracked->reached) {
		tracked->reached = (size_t)offset + length;
		tracked->furthest = side;
	}
	if (length <= room_in(tracked, span))
		return true;
	violation_report(&violation, "%s %s %zu bytes at offset %td of %s, which has only %zu",
			 side.label, verb, length, offset, tracked->array.name,
			 tracked->array.size);
	return false;
}

static void report_write(struct tracked_array *tracked, struct side side, const char *how)
{
	struct violation violation = {
		.rule = RULE_INPUT_MODIFIED,
		.sides = {side},
	};

	tracked->write_reported = true;
	violation_report(&violation, "%s was written by %s", tracked->array.name, how);
}

static void on_access(void *owner, const char *address, struct side access)
{
	struct span span = span_range((uintptr_t)address, 1);
	struct tracked_array *tracked = find(&span);

	(void)owner;
	if (tracked && room_in(tracked, &span))
		report_write(tracked, access, "the driver's own code");
}

void caller_arrays_add(const struct caller_array *array)
{
	struct tracked_array *tracked = LAYER_PUSH(arrays, n_arrays);
	struct span span = span_range((uintptr_t)array->start, array->size);

	tracked->array = *array;
	tracked->thread = layer_thread();
	tracked->sum = sum_of(tracked);
	if (array->owns_pages && !array->writable)
		tracked->trap = trap_pages(&span, TRAP_WRITES, on_access, NULL);
}

/* Before the runtime may write to the array or pin it. */
static void unprotect(struct tracked_array *tracked)
{
	trap_unprotect(tracked->trap);
	tracked->trap = NULL;
}

/*
 * The array whose address is stored at the start of @p span, and whose size it has. An array of one
 * int is shorter than its address, but an aligned pointer lies in one page, so all of it can be
 * read.
 */
static const struct tracked_array *find_by_pointer(const struct span *span)
{
	void *stored;
	bool is_aligned = span->start % sizeof(stored) == 0;

	if (span_size(span) < (is_aligned ? sizeof(int) : sizeof(stored)) ||
	    span_size(span) != span->width)
		return NULL;
	for (size_t i = 0; i < n_arrays; i++) {
		if (arrays[i].array.size != span->width)
			continue;
		memcpy(&stored, host_address(span->start), sizeof(stored));
		if (stored == arrays[i].array.start)
			return &arrays[i];
	}
	return NULL;
}

/*
 * It is too long for its frame, or is a parameter that the calling thread passed on the stack.
 * Unlocks.
 */
static bool is_no_array(const struct span *span, const struct caller_array *array)
{
	struct frame frame = frame_find(span->start);

	return frame.slot &&
	       (span_end(span) > (uintptr_t)frame.slot || frame_is_from(&frame, array->name));
}

/*
 * For `&input` in place of `input`; gives the array that was meant, or NULL. A destination may hold
 * a stale pointer by chance, so it takes more proof. Unlocks.
 */
static void *check_indirection(const struct span *span, bool is_destination, struct side side)
{
	struct violation violation = {
		.rule = RULE_POINTER_ADDRESS,
		.sides = {side},
	};
	const struct tracked_array *tracked = find_by_pointer(span);
	struct caller_array array;

	if (!tracked)
		return NULL;
	array = tracked->array;
	if (is_destination && !is_no_array(span, &array))
		return NULL;
	violation_report(&violation, "%s is given the address of the pointer to %s, not the array",
			 side.label, array.name);
	return array.start;
}

/* The runtime would crash on the transfer as it is, and hide whatever else is wrong. */
static void repair(struct command *command, struct access *host, void *start, size_t size)
{
	union call_args *both[] = {&command->args, &layer_thread()->call->args};

	if (!size ||
	    (command->id != CALL_clEnqueueReadBuffer && command->id != CALL_clEnqueueWriteBuffer))
		return;
	for (size_t i = 0; i < 2; i++) {
		/* Writes have arguments of the same layout. */
		both[i]->clEnqueueReadBuffer.pointer = start;
		both[i]->clEnqueueReadBuffer.size = size;
		command->accesses[i].span = span_range(command->accesses[i].span.start, size);
	}
	host->span.start = (uintptr_t)start;
}

static void check_transfer(struct command *command, struct access *host)
{
	struct side side = side_of_command(command);
	struct tracked_array *tracked = find(&host->span);

	if (!tracked) {
		void *meant = check_indirection(&host->span, host->writes, side);

		if (meant)
			repair(command, host, meant, host->span.width);
		return;
	}
	tracked->transferred_to |= host->writes;
	if (host->writes && !tracked->array.writable) {
		report_write(tracked, side, side.label);
		unprotect(tracked);
	}
	if (!check_extent(tracked, &host->span, side, host->writes ? "writes" : "reads"))
		repair(command, host, host_address(host->span.start),
		       room_in(tracked, &host->span));
}

/* A write to such a buffer from its own host pointer changes nothing. */
static bool writes_own_bytes(const struct command *command, const struct span *span)
{
	return command->kind == COMMAND_WRITE && command->accesses[0].span.start == span->start;
}

static void check_storage_access(const struct command *command, const struct access *access)
{
	struct span span = access->span;
	struct tracked_array *tracked;

	span.start += (uintptr_t)access->mem->root->host_ptr;
	tracked = find(&span);
	if (!tracked)
		return;
	tracked->transferred_to |= command->kind == COMMAND_MAP;
	if (access->writes && access->exact && !tracked->array.writable && !command->mapping &&
	    !writes_own_bytes(command, &span))
		report_write(tracked, side_of_command(command), call_name(command->id));
}

static size_t count_elements(const struct tracked_array *tracked)
{
	return tracked->array.size / sizeof(int);
}

static void report_size_in_elements(const struct tracked_array *tracked, struct side side,
				    struct side use)
{
	struct violation violation = {.rule = RULE_SIZE_IN_ELEMENTS, .sides = {side, use}};

	violation_report(
		&violation,
		"%s is given the size %zu, which is the number of elements in %s; they take %zu bytes",
		side.label, count_elements(tracked), tracked->array.name, tracked->array.size);
}

/* The runtime refuses the transfer, but it is the buffer's size that is wrong. */
static void check_buffer_size(const struct command *command)
{
	if (command->kind != COMMAND_READ && command->kind != COMMAND_WRITE)
		return;
	for (size_t i = 0; command->n_accesses == 2 && i < 2; i++) {
		const struct access *host = &command->accesses[i];
		const struct mem *buffer = command->accesses[1 - i].mem;
		const struct tracked_array *tracked = host->mem ? NULL : find(&host->span);

		if (tracked && buffer && host->span.width == tracked->array.size &&
		    buffer->size == count_elements(tracked))
			report_size_in_elements(tracked, side_of_creation(&buffer->object),
						side_of_command(command));
	}
}

void caller_arrays_check_command(struct command *command)
{
	if (n_arrays)
		check_buffer_size(command);
	for (size_t i = 0; n_arrays && !command->flaw && i < command->n_accesses; i++) {
		struct access *access = &command->accesses[i];

		if (!access->mem)
			check_transfer(command, access);
		else if (access->mem->root->host_ptr)
			check_storage_access(command, access);
	}
}

void *caller_arrays_check_creation(struct call *call, size_t size)
{
	void **host_ptr = call_arg(call->id, &call->args, "host_ptr");
	bool copies =
		*(cl_mem_flags *)call_arg(call->id, &call->args, "flags") & CL_MEM_COPY_HOST_PTR;
	struct span span = span_range((uintptr_t)*host_ptr, size);
	struct tracked_array *tracked = find(&span);
	char *padded;

	if (!tracked) {
		void *meant =
			n_arrays ? check_indirection(&span, !copies, side_of_call(call)) : NULL;

		*host_ptr = meant && copies ? meant : *host_ptr;
		return NULL;
	}
	if (!copies)
		unprotect(tracked);
	if (check_extent(tracked, &span, side_of_call(call), copies ? "copies" : "uses") || !copies)
		return NULL;
	padded = calloc(1, size);
	if (padded)
		*host_ptr = memcpy(padded, *host_ptr, room_in(tracked, &span));
	return padded;
}

void caller_arrays_note_storage(const struct mem *mem)
{
	struct span span = host_storage_span(mem);
	struct tracked_array *tracked = mem->host_ptr && !mem->parent ? find(&span) : NULL;

	if (!tracked)
		return;
	unprotect(tracked);
	if (mem_is_image(mem))
		check_extent(tracked, &span, side_of_creation(&mem->object), "uses");
	if (!(mem->flags & CL_MEM_READ_ONLY))
		tracked->covered = side_of_creation(&mem->object);
}

struct ending {
	const struct tracked_array *tracked;
	/* The queues whose commands are on the array, but not the engine's to stop. Kept. */
	struct queue **queues;
	size_t n_queues;
	bool in_use;
};

static void report_pending(const struct use *use, const void *data)
{
	struct ending *ending = (struct ending *)data;
	struct queue *queue = use->command->queue;
	struct violation violation = {
		.rule = RULE_IN_USE_AFTER_RETURN,
		.level = use_level(use),
		.hint = "wait for every command on the caller's arrays before returning, on error paths too; clFlush and releases do not wait",
		.sides = {side_of_command(use->command)},
	};

	ending->in_use = true;
	violation_report(&violation, "the driver returned without waiting for %s, which uses %s",
			 call_name(use->command->id), ending->tracked->array.name);
	if (!use->command->held && queue->object.refs) {
		object_keep(queue);
		*LAYER_PUSH(ending->queues, ending->n_queues) = queue;
	}
}

static void report_storage(const struct tracked_array *tracked, const struct mem *mem)
{
	struct violation violation = {
		.rule = RULE_IN_USE_AFTER_RETURN,
		.hint = "unmap, wait, and release a CL_MEM_USE_HOST_PTR buffer before returning: the caller may free the array at once",
		.sides = {side_of_creation(&mem->object)},
		.object = &mem->object,
	};

	if (mem->mappings)
		violation.sides[1] = side_of_creation(&mem->mappings->object);
	violation_report(&violation, "the driver returned with a %s that lives in %s still %s",
			 object_noun(&mem->object), tracked->array.name,
			 mem->mappings ? "mapped" : "unreleased");
}

static void check_contents(struct tracked_array *tracked, bool succeeded)
{
	struct violation violation = {
		.rule = RULE_UNSYNCED_HOST_POINTER,
		.hint = "map the buffer for reading, or read it, after the kernel: a device may work on a copy of CL_MEM_USE_HOST_PTR memory",
		.sides = {tracked->covered},
	};

	if (succeeded && tracked->reached && tracked->reached == count_elements(tracked))
		report_size_in_elements(tracked, tracked->furthest, (struct side){0});
	if (!tracked->array.writable && !tracked->write_reported && sum_of(tracked) != tracked->sum)
		report_write(tracked, tracked->covered,
			     tracked->covered.label
				     ? "the driver, or by a kernel through this buffer"
				     : "the driver's own code");
	if (tracked->array.writable && succeeded && tracked->covered.label &&
	    !tracked->transferred_to && sum_of(tracked) == tracked->sum)
		violation_report(
			&violation,
			"the results never reached %s: its buffer was neither mapped nor read",
			tracked->array.name);
}

static void end_array(struct tracked_array *tracked, bool succeeded)
{
	struct ending ending = {.tracked = tracked};
	struct span span = span_of(tracked);
	struct mem *mem;

	pending_uses_await_excused(&span);
	unprotect(tracked);
	pending_uses_revoke(&span, report_pending, &ending);
	while ((mem = host_storage_find(&span))) {
		report_storage(tracked, mem);
		host_storage_lose(mem, (struct side){0});
	}
	for (size_t i = 0; i < ending.n_queues; i++) {
		RUNTIME(clFinish(ending.queues[i]->object.handle));
		object_let_go(ending.queues[i]);
	}
	free(ending.queues);
	check_contents(tracked, succeeded && !ending.in_use);
}

static bool take_own(struct tracked_array *tracked)
{
	for (size_t i = 0; i < n_arrays; i++) {
		if (arrays[i].thread == layer_thread()) {
			*tracked = arrays[i];
			memmove(&arrays[i], &arrays[i + 1], (--n_arrays - i) * sizeof(*arrays));
			return true;
		}
	}
	return false;
}

void caller_arrays_end(bool succeeded)
{
	struct tracked_array tracked;

	pending_uses_sweep();
	pending_uses_check_frames(true);
	while (take_own(&tracked))
		end_array(&tracked, succeeded);
}
