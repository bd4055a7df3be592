#include "config.h"

#include "testbench/layer/memory/stack-frame.h"

#include "testbench/layer/core/layer.h"
#include "testbench/layer/core/unwind.h"
#include "testbench/layer/memory/checksum.h"

#include <dlfcn.h>

/* Unwinding is slow, so an address this far above the stack pointer is taken for the heap's. */
#define LARGEST_STACK ((uintptr_t)64 << 20)

struct search {
	uintptr_t address, code;
	struct frame found;
};

/* The first function whose stack pointer is above the address has called the frame's owner. */
static bool visit(uintptr_t return_address, uintptr_t top, void *data)
{
	struct search *search = data;
	struct frame frame = {(const uintptr_t *)host_address(top) - 1, return_address,
			      search->code};

	search->code = return_address;
	if (top <= search->address)
		return true;
	/* Not every architecture keeps it there, and a signal's frame does not. */
	if (!frame_is_dead(&frame))
		search->found = frame;
	return false;
}

/* A thread's own storage is never amid its frames, so what lies beyond that is not in one. */
static bool may_be_on_stack(uintptr_t address)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);

	return address - here <= LARGEST_STACK && address - here < (uintptr_t)layer_thread() - here;
}

struct frame frame_find(uintptr_t address)
{
	struct search search = {.address = address};

	if (may_be_on_stack(address))
		unwind_walk(visit, &search);
	return search.found;
}

bool frame_is_from(const struct frame *frame, const void *address)
{
	Dl_info own, other;
	bool found;

	layer_unlock();
	found = dladdr(host_address(frame->code), &own) && dladdr(address, &other);
	layer_lock();
	return found && own.dli_fbase == other.dli_fbase;
}

bool frame_is_dead(const struct frame *frame)
{
	return frame->slot && *frame->slot != frame->return_address;
}
