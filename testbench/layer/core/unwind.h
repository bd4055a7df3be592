/* Walking the calling thread's stack, and telling quickly that it is one that was walked before. */
#ifndef CORE_UNWIND_H
#define CORE_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Loads the unwinder, which must not happen under the lock. */
void unwind_prepare(void);

/*
 * Gives @p visit each return address, innermost first, until it says false. @p top is where the
 * stack pointer will be after that return. False if there is no unwinder.
 */
bool unwind_walk(bool (*visit)(uintptr_t return_address, uintptr_t top, void *data), void *data);

/* Whether the calling code runs in a signal handler. It takes no lock and no memory. */
bool unwind_finds_signal_frame(void);

#define UNWIND_MAX_FRAMES 128

/*
 * The id that @p identify gives to the stack's return addresses. It is asked once for each stack
 * while @p epoch stays the same, as far as a cache of fixed size allows. @p landmark is
 * any value that is the same whenever the stack is; it only shortens the search.
 */
uint32_t unwind_identify(uint32_t (*identify)(void *const *addresses, size_t count), uint64_t epoch,
			 const void *landmark);

#endif
