/*
 * Call stacks, by id. Equal stacks have equal ids, from 1. Each is written to the journal when it
 * is first seen, so a record needs only the id, and clrig finds the lines.
 */
#ifndef CORE_CALL_STACK_H
#define CORE_CALL_STACK_H

#include <stddef.h>
#include <stdint.h>

/* The calling thread's stack, without the layer's own frames, and with Python's. */
uint32_t stack_here(void);

/* A stack of one frame, from a return address. It costs far less than unwinding. */
uint32_t stack_of_address(const void *address);

/* From return addresses, innermost first. */
uint32_t stack_of_addresses(void *const *addresses, size_t count);

/* The same for the same stack in any run, wherever its modules are loaded. 0 for id 0. */
uint64_t stack_hash(uint32_t id);

/* Likewise, but only of the frames that the main program has called into. */
uint64_t stack_hash_of_libraries(uint32_t id);

/* Likewise, but only of the innermost call and its caller. */
uint64_t stack_hash_of_top(uint32_t id);

/* Likewise, but only of the innermost frame that is not the loader's. */
uint64_t stack_hash_of_caller(uint32_t id);

/* A number for the program or library that has that frame; or 0. */
uint64_t stack_module_of_caller(uint32_t id);

/* For the rest of the core. */

/* Loads the unwinder, which must not happen under the lock. */
void stack_prepare(void);
void stack_write_new(void);
void stack_forked(void);

#endif
