#include "config.h"

#include "testbench/layer/simulate/written-bytes.h"

#include "testbench/layer/core/unknown-calls.h"

#include <stdlib.h>
#include <sys/param.h>

#define GIVEN_CONTENTS (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)

/* In the slot of a memory object that owns its storage. Zeros say that all of it is written. */
struct allocation {
	struct sim_memory *memory; /* NULL until it is needed */
	bool starts_unwritten;
	bool is_borrowed;
	bool is_stale; /* something else has written it, so `memory` is to be made anew */
	uint64_t unknown_enqueues;
	struct upload upload;
};

static struct allocation *allocation_of(const struct mem *mem)
{
	void **slot = &mem->root->object.slot[CLIENT_SIMULATOR];

	if (!*slot)
		*slot = layer_alloc(sizeof(struct allocation));
	return *slot;
}

/* An object from a call with no host pointer is another API's, and has its contents. */
void written_bytes_created(struct mem *mem)
{
	struct call *call = layer_thread()->call;

	if (mem->parent || mem->object.opaque || !call)
		return;
	allocation_of(mem)->unknown_enqueues = unknown.enqueues;
	allocation_of(mem)->starts_unwritten =
		mem->object.kind == OBJECT_SVM
			? !(mem->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
			: !(mem->flags & GIVEN_CONTENTS) &&
				  call_arg(call->id, &call->asked, "host_ptr");
}

void written_bytes_object_freed(struct mem *mem)
{
	struct allocation *allocation = mem->object.slot[CLIENT_SIMULATOR];

	if (allocation && allocation->memory)
		sim_memory_free(allocation->memory);
	free(allocation);
}

/* NULL if a launch has it, or memory ran out; it then counts as written. */
static struct sim_memory *memory_of(const struct mem *mem)
{
	struct allocation *allocation = allocation_of(mem);

	allocation->is_stale |=
		allocation->is_borrowed || allocation->unknown_enqueues != unknown.enqueues ||
		unknown.unwatched || mem->root->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
	if (allocation->is_borrowed)
		return NULL;
	if (!allocation->memory)
		allocation->memory = sim_memory_new(mem->root->size, !allocation->starts_unwritten);
	if (!allocation->memory) {
		allocation->starts_unwritten = false;
		return NULL;
	}
	if (allocation->is_stale)
		sim_memory_write(allocation->memory, 0, mem->root->size);
	allocation->is_stale = false;
	allocation->unknown_enqueues = unknown.enqueues;
	return allocation->memory;
}

struct sim_memory *written_bytes_borrow(struct mem *mem)
{
	struct sim_memory *memory = memory_of(mem);

	/* Only a launch that waits for the host can be under way beside another. */
	if (!memory)
		return sim_memory_new(mem->size, true);
	allocation_of(mem)->is_borrowed = true;
	return memory;
}

void written_bytes_give_back(struct mem *mem, struct sim_memory *memory)
{
	if (memory == allocation_of(mem)->memory)
		allocation_of(mem)->is_borrowed = false;
	else
		sim_memory_free(memory);
}

struct upload written_bytes_get_upload(const struct mem *mem)
{
	return allocation_of(mem)->upload;
}

void written_bytes_assume(const struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];

		if (access->mem && (access->writes || command->mapping))
			allocation_of(access->mem)->is_stale = true;
	}
}

static void mark_span(const struct access *access,
		      void (*mark)(struct sim_memory *memory, size_t offset, size_t size))
{
	struct sim_memory *memory = memory_of(access->mem);
	const struct span *span = &access->span;

	for (size_t row = 0; memory && row < span->rows * span->slices; row++)
		mark(memory, span_row_start(span, row), span->width);
}

/* A transfer, as pieces that lie in one row on both sides. */
struct transfer {
	const struct access *from, *to;
	struct sim_memory *from_memory, *to_memory; /* NULL for the host's side */
	const struct sim_session *session;
	sim_report_fn *report;
	void *context;
};

/* The part of @p range within @p size bytes at @p address, as offsets from there. */
static struct sim_range intersect(const struct host_range *range, size_t address, size_t size)
{
	size_t start = (uintptr_t)range->start;
	size_t begin = MAX(start, address), end = MIN(start + range->size, address + size);

	return begin < end ? (struct sim_range){begin - address, end - address}
			   : (struct sim_range){0, 0};
}

static void upload_piece(const struct transfer *transfer, size_t from, size_t to, size_t size)
{
	const struct sim_session *session = transfer->from->mem ? NULL : transfer->session;

	sim_memory_write(transfer->to_memory, to, size);
	for (size_t i = 0; session && i < session->n_unwritten; i++) {
		struct sim_range part = intersect(&session->unwritten[i], from, size);

		if (part.end)
			sim_memory_discard(transfer->to_memory, to + part.begin,
					   part.end - part.begin);
	}
}

static void download_piece(const struct transfer *transfer, size_t from, size_t to, size_t size)
{
	const struct sim_session *session = transfer->session;

	if (!session || !session->checks_only_some) {
		sim_memory_read(transfer->from_memory, from, size, transfer->report,
				transfer->context);
		return;
	}
	for (size_t i = 0; i < session->n_checked; i++) {
		struct sim_range part = intersect(&session->checked[i], to, size);

		if (part.end)
			sim_memory_read(transfer->from_memory, from + part.begin,
					part.end - part.begin, transfer->report, transfer->context);
	}
}

/* The two sides have rows of different widths when an image goes to or from a buffer. */
static void follow_transfer(struct transfer *transfer)
{
	const struct span *from = &transfer->from->span, *to = &transfer->to->span;
	size_t total = from->width * from->rows * from->slices;
	size_t width = MIN(from->width, to->width);

	transfer->from_memory = transfer->from->mem ? memory_of(transfer->from->mem) : NULL;
	transfer->to_memory = transfer->to->mem ? memory_of(transfer->to->mem) : NULL;
	for (size_t done = 0; width && done < total; done += width) {
		size_t source = span_row_start(from, done / from->width) + done % from->width;
		size_t target = span_row_start(to, done / to->width) + done % to->width;

		if (transfer->from_memory && transfer->to_memory)
			sim_memory_copy(transfer->to_memory, target, transfer->from_memory, source,
					width);
		else if (transfer->to_memory)
			upload_piece(transfer, source, target, width);
		else if (transfer->from_memory && !transfer->to->mem)
			download_piece(transfer, source, target, width);
	}
}

static void note_upload(const struct command *command, const struct access *access)
{
	allocation_of(access->mem)->upload = (struct upload){
		side_of_command(command), access->span.start, span_end(&access->span)};
}

/*
 * What the host does through a mapping is not seen. It is taken to read all that it maps only for
 * reading, and to write all that it may write, even while a kernel uses the buffer.
 */
static void follow_mapping(const struct command *command, struct transfer *transfer)
{
	const struct mapping *mapping = command->mapping;
	const struct access *access = &command->accesses[0];
	struct access host = {.span = mapping->host};

	if (mapping->flags != CL_MAP_READ) {
		mark_span(access, sim_memory_write);
		note_upload(command, access);
	} else if (command->kind == COMMAND_MAP) {
		host.span.start = (uintptr_t)mapping->pointer;
		transfer->from = access;
		transfer->to = &host;
		follow_transfer(transfer);
		transfer->to = NULL;
	}
}

void written_bytes_follow(const struct command *command, const struct scope *scope,
			  sim_report_fn *report, void *context)
{
	struct transfer transfer = {
		.session = scope->session, .report = report, .context = context};
	bool is_transfer = command->kind == COMMAND_READ || command->kind == COMMAND_WRITE ||
			   command->kind == COMMAND_COPY;

	if (command->mapping) {
		follow_mapping(command, &transfer);
		return;
	}
	if (is_transfer && command->n_accesses == 2) {
		transfer.from = &command->accesses[0];
		transfer.to = &command->accesses[1];
		follow_transfer(&transfer);
	}
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];

		if (!access->mem || !access->writes || command->kind == COMMAND_SVM_FREE)
			continue;
		if (command->kind == COMMAND_MIGRATE && !access->mem->host_ptr)
			mark_span(access, sim_memory_discard);
		else if (!is_transfer)
			mark_span(access, sim_memory_write);
		if (is_transfer || command->kind == COMMAND_FILL)
			note_upload(command, access);
	}
}
