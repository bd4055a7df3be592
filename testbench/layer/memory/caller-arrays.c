#include "config.h"

#include "testbench/layer/memory/caller-arrays.h"

#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/memory/host-storage.h"
#include "testbench/layer/memory/page-trap.h"
#include "testbench/layer/memory/pending-uses.h"

#include <stdlib.h>
#include <string.h>

struct loan {
	struct lent_array array;
	const struct thread *lender;
	uint64_t sum;
	struct trap *trap;   /* for writes, while only the driver's code could make them */
	struct side covered; /* the creation of a buffer over it that kernels may write */
	bool transferred_to; /* or mapped */
	bool blamed;	     /* a write into it has been reported */
};

static struct loan *loans;
static size_t n_loans;
static uint64_t compared;

static struct span span_of(const struct loan *loan)
{
	return span_range((uintptr_t)loan->array.start, loan->array.size);
}

static uint64_t sum_of(const struct loan *loan)
{
	struct span span = span_of(loan);

	return checksum(&span, SIZE_MAX);
}

void loans_visit(void (*visit)(const struct lent_array *array))
{
	for (size_t i = 0; i < n_loans; i++)
		if (loans[i].lender == layer_thread())
			visit(&loans[i].array);
}

uint64_t loans_take_count(void)
{
	uint64_t count = compared;

	compared = 0;
	return count;
}

/* The array that @p span is meant for: the one that it starts in or just after, or runs into. */
static struct loan *find(const struct span *span)
{
	struct loan *reached = NULL;

	for (size_t i = 0; !span_is_empty(span) && i < n_loans; i++) {
		struct span own = span_of(&loans[i]);

		if (span->start == own.start ||
		    span->start - own.start < own.width + loans[i].array.margin)
			return &loans[i];
		if (span_overlaps(span, &own))
			reached = &loans[i];
	}
	return reached;
}

/* How many bytes from the start of @p span on are the array's. */
static size_t room_in(const struct loan *loan, const struct span *span)
{
	size_t offset = span->start - (uintptr_t)loan->array.start;

	return offset < loan->array.size ? loan->array.size - offset : 0;
}

/* True if it stays within the array. */
static bool check_extent(const struct loan *loan, const struct span *span, struct side side,
			 const char *verb)
{
	ptrdiff_t offset = (ptrdiff_t)(span->start - (uintptr_t)loan->array.start);
	size_t length = span_end(span) - span->start;
	struct violation violation = {
		.rule = RULE_TRANSFER_OVERRUN,
		.sides = {side},
	};

	compared++;
	if (length <= room_in(loan, span))
		return true;
	violation_report(&violation, "%s %s %zu bytes at offset %td of %s, which has only %zu",
			 side.label, verb, length, offset, loan->array.name, loan->array.size);
	return false;
}

static void report_write(struct loan *loan, struct side side, const char *how)
{
	struct violation violation = {
		.rule = RULE_INPUT_MODIFIED,
		.sides = {side},
	};

	loan->blamed = true;
	violation_report(&violation, "%s was written by %s", loan->array.name, how);
}

static void sprung(void *owner, const char *address, struct side access)
{
	struct span span = span_range((uintptr_t)address, 1);
	struct loan *loan = find(&span);

	(void)owner;
	if (loan && room_in(loan, &span))
		report_write(loan, access, "the driver's own code");
}

void loans_lend(const struct lent_array *array)
{
	struct loan *loan = LAYER_PUSH(loans, n_loans);
	struct span span = span_range((uintptr_t)array->start, array->size);

	loan->array = *array;
	loan->lender = layer_thread();
	loan->sum = sum_of(loan);
	if (array->owns_pages && !array->writable)
		loan->trap = trap_pages(&span, TRAP_WRITES, sprung, NULL);
}

/* Before the runtime may write to the array or pin it. */
static void unprotect(struct loan *loan)
{
	trap_lift(loan->trap);
	loan->trap = NULL;
}

/* The array whose address is stored at the start of @p span, and whose size it has. */
static const struct loan *find_by_pointer(const struct span *span)
{
	const struct loan *found = NULL;
	void *stored;

	if (span_size(span) < sizeof(stored) || span_size(span) != span->width)
		return NULL;
	for (size_t i = 0; !found && i < n_loans; i++) {
		if (loans[i].array.size != span->width)
			continue;
		memcpy(&stored, host_address(span->start), sizeof(stored));
		found = stored == loans[i].array.start ? &loans[i] : NULL;
	}
	return found;
}

/* It is too long for its frame, or is a parameter that the lender passed on the stack. Unlocks. */
static bool is_no_array(const struct span *span, const struct lent_array *array)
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
	const struct loan *loan = find_by_pointer(span);
	struct lent_array array;

	if (!loan)
		return NULL;
	array = loan->array;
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
	struct loan *loan = find(&host->span);

	if (!loan) {
		void *meant = check_indirection(&host->span, host->writes, side);

		if (meant)
			repair(command, host, meant, host->span.width);
		return;
	}
	loan->transferred_to |= host->writes;
	if (host->writes && !loan->array.writable) {
		report_write(loan, side, side.label);
		unprotect(loan);
	}
	if (!check_extent(loan, &host->span, side, host->writes ? "writes" : "reads"))
		repair(command, host, host_address(host->span.start), room_in(loan, &host->span));
}

/* A write to such a buffer from its own host pointer changes nothing. */
static bool writes_own_bytes(const struct command *command, const struct span *span)
{
	return command->kind == COMMAND_WRITE && command->accesses[0].span.start == span->start;
}

static void check_storage_access(const struct command *command, const struct access *access)
{
	struct span span = access->span;
	struct loan *loan;

	span.start += (uintptr_t)access->mem->root->host_ptr;
	loan = find(&span);
	if (!loan)
		return;
	loan->transferred_to |= command->kind == COMMAND_MAP;
	if (access->writes && access->exact && !loan->array.writable && !command->mapping &&
	    !writes_own_bytes(command, &span))
		report_write(loan, side_of_command(command), call_name(command->id));
}

void loans_check_command(struct command *command)
{
	for (size_t i = 0; n_loans && !command->flaw && i < command->n_accesses; i++) {
		struct access *access = &command->accesses[i];

		if (!access->mem)
			check_transfer(command, access);
		else if (access->mem->root->host_ptr)
			check_storage_access(command, access);
	}
}

void *loans_check_creation(struct call *call, size_t size)
{
	void **host_ptr = call_arg(call->id, &call->args, "host_ptr");
	bool copies =
		*(cl_mem_flags *)call_arg(call->id, &call->args, "flags") & CL_MEM_COPY_HOST_PTR;
	struct span span = span_range((uintptr_t)*host_ptr, size);
	struct loan *loan = find(&span);
	char *padded;

	if (!loan) {
		void *meant =
			n_loans ? check_indirection(&span, !copies, side_of_call(call)) : NULL;

		*host_ptr = meant && copies ? meant : *host_ptr;
		return NULL;
	}
	if (!copies)
		unprotect(loan);
	if (check_extent(loan, &span, side_of_call(call), copies ? "copies" : "uses") || !copies)
		return NULL;
	padded = calloc(1, size);
	if (padded)
		*host_ptr = memcpy(padded, *host_ptr, room_in(loan, &span));
	return padded;
}

void loans_note_storage(const struct mem *mem)
{
	struct span span = storage_span(mem);
	struct loan *loan = mem->host_ptr && !mem->parent ? find(&span) : NULL;

	if (!loan)
		return;
	unprotect(loan);
	if (mem_is_image(mem))
		check_extent(loan, &span, side_of_creation(&mem->object), "uses");
	if (!(mem->flags & CL_MEM_READ_ONLY))
		loan->covered = side_of_creation(&mem->object);
}

struct reclaiming {
	const struct loan *loan;
	/* The queues whose commands are on the array, but not the engine's to stop. Kept. */
	struct queue **queues;
	size_t n_queues;
	bool in_use;
};

static void report_pending(const struct use *use, const void *data)
{
	struct reclaiming *reclaiming = (struct reclaiming *)data;
	struct queue *queue = use->command->queue;
	struct violation violation = {
		.rule = RULE_IN_USE_AFTER_RETURN,
		.level = use_level(use),
		.hint = "wait for every command on the caller's arrays before returning, on error paths too; clFlush and releases do not wait",
		.sides = {side_of_command(use->command)},
	};

	reclaiming->in_use = true;
	violation_report(&violation, "the driver returned without waiting for %s, which uses %s",
			 call_name(use->command->id), reclaiming->loan->array.name);
	if (!use->command->held && queue->object.refs) {
		object_keep(queue);
		*LAYER_PUSH(reclaiming->queues, reclaiming->n_queues) = queue;
	}
}

static void report_storage(const struct loan *loan, const struct mem *mem)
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
			 object_noun(&mem->object), loan->array.name,
			 mem->mappings ? "mapped" : "unreleased");
}

static void check_contents(struct loan *loan, bool succeeded)
{
	struct violation violation = {
		.rule = RULE_UNSYNCED_HOST_POINTER,
		.hint = "map the buffer for reading, or read it, after the kernel: a device may work on a copy of CL_MEM_USE_HOST_PTR memory",
		.sides = {loan->covered},
	};

	if (!loan->array.writable && !loan->blamed && sum_of(loan) != loan->sum)
		report_write(loan, loan->covered,
			     loan->covered.label ? "the driver, or by a kernel through this buffer"
						 : "the driver's own code");
	if (loan->array.writable && succeeded && loan->covered.label && !loan->transferred_to &&
	    sum_of(loan) == loan->sum)
		violation_report(
			&violation,
			"the results never reached %s: its buffer was neither mapped nor read",
			loan->array.name);
}

static void reclaim(struct loan *loan, bool succeeded)
{
	struct reclaiming reclaiming = {.loan = loan};
	struct span span = span_of(loan);
	struct mem *mem;

	uses_await_excused(&span);
	unprotect(loan);
	uses_revoke(&span, report_pending, &reclaiming);
	while ((mem = storage_find(&span))) {
		report_storage(loan, mem);
		storage_lose(mem, (struct side){0});
	}
	for (size_t i = 0; i < reclaiming.n_queues; i++) {
		RUNTIME(clFinish(reclaiming.queues[i]->object.handle));
		object_let_go(reclaiming.queues[i]);
	}
	free(reclaiming.queues);
	check_contents(loan, succeeded && !reclaiming.in_use);
}

static bool take_own(struct loan *loan)
{
	for (size_t i = 0; i < n_loans; i++) {
		if (loans[i].lender == layer_thread()) {
			*loan = loans[i];
			memmove(&loans[i], &loans[i + 1], (--n_loans - i) * sizeof(*loans));
			return true;
		}
	}
	return false;
}

void loans_reclaim(bool succeeded)
{
	struct loan loan;

	uses_sweep();
	uses_check_frames(true);
	while (take_own(&loan))
		reclaim(&loan, succeeded);
}
