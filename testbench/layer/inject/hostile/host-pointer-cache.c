#include "config.h"

#include "testbench/layer/inject/hostile/host-pointer-cache.h"

#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/inject/hostile/hostile-device.h"
#include "testbench/layer/memory/checksum.h"
#include "testbench/layer/memory/host-storage.h"

#define POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

/* The storage is checksummed at every launch. */
#define CHECKSUM_LIMIT ((size_t)64 << 10)

void cache_enter(struct call *call)
{
	cl_mem_flags *flags = call_arg(call->id, &call->args, "flags");
	void *host_ptr = *(void **)call_arg(call->id, &call->args, "host_ptr");
	size_t size = *(size_t *)call_arg(call->id, &call->args, "size");
	struct span span = span_range((uintptr_t)host_ptr, size);

	/* SVM is shared by definition, and what a pending command brings would miss the copy. */
	if (!hostile_does(HOSTILE_CACHE) || (*flags & POINTER_FLAGS) != CL_MEM_USE_HOST_PTR ||
	    !host_ptr || size > HOSTILE_LARGEST || mem_find_svm(host_ptr) ||
	    pending_uses_find(&span, true))
		return;
	*flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
}

static uint64_t sum_of(const struct mem *root)
{
	struct span span = host_storage_span(root);

	if (root->size > CHECKSUM_LIMIT)
		violation_unchecked(
			"CL_MEM_USE_HOST_PTR storage above 64 KiB was only sampled for changes that the host made without a map");
	return checksum(&span, CHECKSUM_LIMIT);
}

void cache_created(struct mem *mem)
{
	struct hostile_mem state = {.cached = true, .unknown_waits = unknown.waits};

	if (!hostile_does(HOSTILE_CACHE) || !(mem->flags & CL_MEM_USE_HOST_PTR) || mem->parent)
		return;
	if (!mem->disguised) {
		violation_unchecked(
			"some CL_MEM_USE_HOST_PTR objects were not cached: images, and buffers above 256 MiB or over memory in use");
		return;
	}
	state.sum = sum_of(mem);
	mem->object.slot[CLIENT_HOSTILE] = layer_copy(&state, sizeof(state));
	hostile.counts.cached++;
}

static struct hostile_mem *cache_of(const struct access *access)
{
	struct hostile_mem *state = hostile_mem_of(access->mem);

	return state && state->cached ? state : NULL;
}

/* For what looks at the host's copy. */
static struct hostile_mem *intact_cache_of(const struct access *access)
{
	return access->mem && !host_storage_is_lost(access->mem) ? cache_of(access) : NULL;
}

/* A map, an unmap, or a transfer between the buffer and its own storage. */
static bool synchronises(const struct command *command, const struct mem *root)
{
	struct span storage = host_storage_span(root);

	for (size_t i = 0; i < command->n_accesses; i++)
		if (!command->accesses[i].mem &&
		    span_overlaps(&command->accesses[i].span, &storage))
			return true;
	return command->mapping;
}

void cache_command(struct command *command)
{
	for (size_t i = 0; i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		struct hostile_mem *state = cache_of(access);

		if (!state)
			continue;
		/* Also once the device is idle again: only the engine knows of the two copies. */
		command->hold = true;
		if (access->exact && access->reads)
			state->written = (struct side){0};
		else if (access->writes && !synchronises(command, access->mem->root))
			state->written = side_of_command(command);
	}
}

static void report_stale(const struct command *command, const struct mem *root)
{
	struct violation violation = {
		.rule = RULE_STALE_HOST_POINTER,
		.sides = {side_of_command(command), side_of_creation(&root->object)},
		.object = &root->object,
	};

	violation_report(
		&violation,
		"the host changed a CL_MEM_USE_HOST_PTR buffer's memory without mapping it, so %s works on the device's older copy",
		call_name(command->id));
}

void cache_before(const struct command *command)
{
	for (size_t i = 0; !command->skip && i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		struct hostile_mem *state = intact_cache_of(access);
		uint64_t sum;

		/* The host may be busy with a part that the command leaves alone. */
		if (!state || !access->reads || state->maps ||
		    access->span.width != access->mem->root->size ||
		    synchronises(command, access->mem->root))
			continue;
		sum = sum_of(access->mem->root);
		if (sum != state->sum && state->unknown_waits == unknown.waits)
			report_stale(command, access->mem->root);
		state->sum = sum;
		state->unknown_waits = unknown.waits;
	}
}

void cache_after(const struct command *command)
{
	bool unmaps = command->kind == COMMAND_UNMAP;

	for (size_t i = 0; !command->skip && i < command->n_accesses; i++) {
		const struct access *access = &command->accesses[i];
		struct hostile_mem *state = intact_cache_of(access);

		if (!state || !synchronises(command, access->mem->root))
			continue;
		state->maps += command->kind == COMMAND_MAP;
		state->maps -= unmaps && state->maps;
		if (!unmaps || command->mapping->flags != CL_MAP_READ)
			state->sum = sum_of(access->mem->root);
	}
}

/* It may only have been scratch space, so this is only evidence. */
void cache_released(const struct mem *mem)
{
	const struct hostile_mem *state = hostile_mem_of(mem);
	struct violation violation = {
		.rule = RULE_UNSYNCED_HOST_POINTER,
		.level = LEVEL_EVIDENCE,
		.hint = "map the buffer for reading, or read it, before using its memory: a device may work on a copy",
		.sides = {side_of_creation(&mem->object)},
		.object = &mem->object,
	};

	if (mem->parent || !state || !state->written.label)
		return;
	violation.sides[1] = state->written;
	violation_report(
		&violation,
		"a CL_MEM_USE_HOST_PTR buffer was neither mapped nor read after %s, so what that wrote never reached the host",
		state->written.label);
}
