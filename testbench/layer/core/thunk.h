/*
 * Stands in for functions whose signatures are not known. A thunk saves the registers that can
 * hold arguments and calls thunk_called(), which passes them on with thunk_forward().
 */
#ifndef CORE_THUNK_H
#define CORE_THUNK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define THUNK_COUNT 1024
/* So many of the first integer or pointer arguments are in `words` on every architecture. */
#define THUNK_ARGUMENTS 6

/* The arguments; after thunk_forward(), the results. The assembly code knows this layout. */
struct thunk_frame {
	uintptr_t words[10];
	const char *stack; /* the arguments that found no register */
	const void *caller;
	unsigned char vectors[8][16];
};

/* NULL beyond THUNK_COUNT, and on architectures other than x86-64 and AArch64. */
void *thunk_address(size_t index);

/* Defined by the user of the thunks. */
void thunk_called(size_t index, struct thunk_frame *frame);

void thunk_forward(struct thunk_frame *frame, void (*function)(void));

/* Whether there are 8 bytes there, for a word that may be no address at all. */
bool thunk_can_read(const void *address);

#endif
