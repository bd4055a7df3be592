/* Tells when the function whose local variable a command uses has returned. */
#ifndef MEMORY_STACK_FRAME_H
#define MEMORY_STACK_FRAME_H

#include <stdbool.h>
#include <stdint.h>

struct frame {
	const uintptr_t *slot; /* where its return address is kept; NULL if there is no frame */
	uintptr_t return_address;
	uintptr_t code; /* an address in its function */
};

/* The calling thread's frame that holds @p address, if any does. */
struct frame frame_find(uintptr_t address);

/* Whether its function is in the program or library that holds @p address. Unlocks. */
bool frame_is_from(const struct frame *frame, const void *address);

/* True is certain. False is not: the caller may have made no other call since. */
bool frame_is_dead(const struct frame *frame);

#endif
