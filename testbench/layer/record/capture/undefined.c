#include "config.h"

#include "testbench/layer/record/capture/undefined.h"

#include "testbench/layer/core/unknown-calls.h"
#include "testbench/layer/record/capture/selection.h"

#include <sys/mman.h>

#define GIVEN_CONTENTS (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)

/* A root's slot points to one of these, or is NULL while it has only zeros. */
static char written, leftovers;

static void **slot_of(const struct mem *mem)
{
	return &mem->root->object.slot[CLIENT_CAPTURE];
}

static size_t size_of(struct call *call)
{
	return *(size_t *)call_arg(call->id, &call->args, "size");
}

/* A buffer gets zeros as its initial contents. Pages that are only read take no memory. */
static void give_zeros(struct call *call)
{
	cl_mem_flags *flags = call_arg(call->id, &call->args, "flags");
	void **host_ptr = call_arg(call->id, &call->args, "host_ptr");
	void *zeros;

	if (*flags & GIVEN_CONTENTS || *host_ptr || mem_call_is_opaque(call))
		return;
	zeros = mmap(NULL, size_of(call), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (zeros == MAP_FAILED)
		return;
	*host_ptr = call->slot[CLIENT_CAPTURE] = zeros;
	*flags |= CL_MEM_COPY_HOST_PTR;
}

/* An invalidated region is new memory, all of which is written back. */
static void keep_mapped_contents(struct call *call)
{
	cl_map_flags *flags = call_arg(call->id, &call->args, "flags");

	if (*flags == CL_MAP_WRITE_INVALIDATE_REGION)
		*flags = CL_MAP_WRITE;
}

static void keep_migrated_contents(struct call *call)
{
	*(cl_mem_migration_flags *)call_arg(call->id, &call->args, "flags") &=
		~(cl_mem_migration_flags)CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
}

void undefined_enter(struct call *call)
{
	switch (call->id) {
	case CALL_clCreateBuffer:
	case CALL_clCreateBufferWithProperties:
		if (selection_is_open() && !call->answered)
			give_zeros(call);
		break;
	case CALL_clEnqueueMapBuffer:
	case CALL_clEnqueueMapImage:
	case CALL_clEnqueueSVMMap:
		keep_mapped_contents(call);
		break;
	case CALL_clEnqueueMigrateMemObjects:
	case CALL_clEnqueueSVMMigrateMem:
	case CALL_clEnqueueMigrateMemINTEL:
		keep_migrated_contents(call);
		break;
	default:
		break;
	}
}

void undefined_leave(struct call *call)
{
	if (call->slot[CLIENT_CAPTURE])
		munmap(call->slot[CLIENT_CAPTURE], size_of(call));
}

static bool clear(const struct mem *mem, const struct call *call)
{
	if (call->slot[CLIENT_CAPTURE])
		return true;
	return selection_is_open() && (mem->object.kind == OBJECT_SVM || mem_is_image(mem)) &&
	       !mem->mipmapped && mem_fill_new(mem, 0) == CL_SUCCESS;
}

void undefined_created(struct mem *mem)
{
	struct call *call = layer_thread()->call;
	/* An object from a call with no host pointer is another API's, and has its contents. */
	bool is_shared =
		mem->object.kind == OBJECT_MEM && !call_arg(call->id, &call->asked, "host_ptr");

	if (mem->parent)
		return;
	if (!mem->object.opaque && (mem->flags & GIVEN_CONTENTS || is_shared))
		*slot_of(mem) = &written;
	else if (mem->object.opaque || !clear(mem, call))
		*slot_of(mem) = &leftovers;
}

static void note_write(const struct mem *mem, bool spreads)
{
	if (*slot_of(mem) != &leftovers)
		*slot_of(mem) = spreads ? &leftovers : &written;
}

void undefined_note_writes(const struct command *command)
{
	const struct mem *source = command->kind == COMMAND_COPY && command->n_accesses
					   ? command->accesses[0].mem
					   : NULL;
	bool spreads = command->kind == COMMAND_COPY &&
		       (command->opaque || (source && undefined_has_leftovers(source)));

	for (size_t i = 0; i < command->n_accesses; i++)
		if (command->accesses[i].mem && command->accesses[i].writes)
			note_write(command->accesses[i].mem, spreads);
	if (command->mapping)
		note_write(command->mapping->mem, false);
}

bool undefined_is_fresh(const struct mem *mem)
{
	return !*slot_of(mem) && !(mem->root->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) &&
	       !unknown_may_have_written(mem);
}

bool undefined_has_leftovers(const struct mem *mem)
{
	return *slot_of(mem) == &leftovers;
}
