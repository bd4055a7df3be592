#include "config.h"

#include "testbench/layer/inject/hostile/undefined-poison.h"

#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/inject/hostile/poison.h"
#include "testbench/layer/memory/checksum.h"

#include <stdlib.h>
#include <string.h>

#define GIVEN_CONTENTS (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)

static uint32_t draw(void)
{
	hostile.counts.poisoned++;
	return poison_draw(hostile.settings.poison);
}

static bool is_affordable(size_t size)
{
	if (size > HOSTILE_LARGEST)
		violation_unchecked("memory objects above 256 MiB were not poisoned");
	return size && size <= HOSTILE_LARGEST;
}

/* At least a word, so that the poison can be read back from it. */
static void *new_block(size_t size)
{
	struct span span = span_range(0, size < sizeof(uint32_t) ? sizeof(uint32_t) : size);
	void *block = is_affordable(size) ? malloc(span.width) : NULL;

	span.start = (uintptr_t)block;
	if (block)
		poison_fill(&span, draw());
	return block;
}

/* A buffer gets it as its initial contents, which needs no queue. */
void *undefined_poison_enter(struct call *call)
{
	cl_mem_flags *flags = call_arg(call->id, &call->args, "flags");
	void **host_ptr = call_arg(call->id, &call->args, "host_ptr");

	if (!hostile_does(HOSTILE_FRESH) || *flags & GIVEN_CONTENTS || *host_ptr)
		return NULL;
	*host_ptr = new_block(*(size_t *)call_arg(call->id, &call->args, "size"));
	if (*host_ptr)
		*flags |= CL_MEM_COPY_HOST_PTR;
	return *host_ptr;
}

static bool needs_queue(const struct mem *mem, const struct call *call)
{
	union call_args asked = call->asked;

	if (!hostile_does(HOSTILE_FRESH) || !mem->object.context || mem->parent)
		return false;
	/* An image from a call with no host pointer is another API's, and has its contents. */
	return mem->object.kind == OBJECT_SVM ||
	       (mem_is_image(mem) && !mem->mipmapped && !(mem->flags & GIVEN_CONTENTS) &&
		call_arg(call->id, &asked, "host_ptr"));
}

void undefined_poison_created(struct mem *mem)
{
	const struct call *call = layer_thread()->call;
	struct hostile_mem state = {.fresh = true};

	if (call->slot[CLIENT_HOSTILE]) {
		memcpy(&state.poison, call->slot[CLIENT_HOSTILE], sizeof(state.poison));
		mem->object.slot[CLIENT_HOSTILE] = layer_copy(&state, sizeof(state));
	} else if (needs_queue(mem, call) && is_affordable(mem->size) &&
		   mem_fill_new(mem, draw()) != CL_SUCCESS) {
		violation_unchecked("the runtime would not let some images or SVM be poisoned");
	}
}

static void note_unwritten(const struct command *command, const struct mem *mem, const char *what)
{
	struct violation violation = {
		.rule = RULE_UNINITIALISED_MEMORY,
		.sides = {side_of_creation(&mem->root->object), side_of_command(command)},
		.object = &mem->object,
	};

	if (unknown_may_have_written(mem))
		return;
	violation_report(&violation,
			 "%s %s that nothing has written since its creation (poison 0x%08x)",
			 call_name(command->id), what, hostile_mem_of(mem)->poison);
}

void undefined_poison_before(const struct command *command)
{
	for (size_t i = 0; !command->skip && i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		struct hostile_mem *state = hostile_mem_of(access->mem);

		if (!state || !state->fresh)
			continue;
		if (access->exact) {
			state->fresh = !access->writes;
		} else if (access->writes) {
			state->launched = true;
		} else if (!state->launched) {
			note_unwritten(command, access->mem, "is given a read-only buffer");
			state->fresh = false;
		}
	}
}

static struct span mapped_span(const struct mapping *mapping)
{
	struct span span = mapping->host;

	span.start = (uintptr_t)mapping->pointer;
	return span;
}

/* Whether a kernel has written to it can be told only from a poison that is unlike data. */
static void check_fetched(const struct command *command, const struct span *fetched)
{
	const struct mem *mem = command->accesses[0].mem;
	const struct hostile_mem *state = hostile_mem_of(mem);

	if (state && state->fresh &&
	    (!state->launched || (fetched && poison_is_recognisable(state->poison) &&
				  poison_is_in(fetched, state->poison))))
		note_unwritten(command, mem, "fetches bytes of a buffer");
}

static void invalidate(const struct command *command, const struct access *access)
{
	void *block;

	if (!access->writes || access->mem->root->host_ptr || mem_is_image(access->mem))
		return;
	block = new_block(access->mem->size);
	if (block)
		mem_write(command->queue, access->mem, 0, access->mem->size, block);
	free(block);
}

static void after_map(const struct command *command, const struct mapping *mapping)
{
	struct span span = mapped_span(mapping);

	if (!mapping->pointer)
		return;
	if (mapping->flags == CL_MAP_READ)
		check_fetched(command, &span);
	else if (mapping->flags & CL_MAP_WRITE_INVALIDATE_REGION)
		poison_fill(&span, draw());
}

/* Where the runtime has put it, which a read poison may have changed. */
static void after_read(const struct command *command)
{
	const struct clEnqueueReadBuffer_args *args = &command->args.clEnqueueReadBuffer;
	struct span span = span_range((uintptr_t)args->pointer, args->size);

	check_fetched(command, command->id == CALL_clEnqueueReadBuffer ? &span : NULL);
}

void undefined_poison_after(const struct command *command)
{
	if (!hostile_does(HOSTILE_FRESH) || command->skip)
		return;
	if (command->kind == COMMAND_READ)
		after_read(command);
	if (command->kind == COMMAND_MAP && command->mapping)
		after_map(command, command->mapping);
	for (size_t i = 0; command->kind == COMMAND_MIGRATE && i < command->n_accesses; i++)
		invalidate(command, &command->accesses[i]);
}
