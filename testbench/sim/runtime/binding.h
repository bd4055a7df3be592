/* A launch's objects: its arguments and the kernel's variables, with all that checks them. */
#ifndef SIM_RUNTIME_BINDING_H
#define SIM_RUNTIME_BINDING_H

#include "testbench/sim/runtime/run.h"

struct binding;

/* Sets the run's `objects` and `pointers`. Nothing can run before binding_prepare(). */
struct binding *binding_new(struct run *run);
void binding_free(struct binding *binding);

/* The bytes that the kernel may write. */
uint64_t binding_get_writable_size(const struct binding *binding);

/*
 * Cells for single bytes would take 16 times a buffer's memory. So that all stays within 8 times,
 * such a launch runs several times, and each checks a slice of the buffers for races.
 */
unsigned int binding_count_slices(const struct binding *binding);

/* Saves the bytes that it may write, so that they can be restored. */
bool binding_save(struct binding *binding);

/* Makes the shadows and empty cells. */
bool binding_prepare(struct binding *binding);

/* Undoes all that has run, for another attempt after binding_prepare(). */
void binding_restore(struct binding *binding);

/* Undoes the contents alone, for a launch that will now run elsewhere and write we know not what.
 */
void binding_give_up(struct binding *binding);

/* Sets `read` and `written` of the launch's arguments. */
bool binding_list_uses(const struct binding *binding);

#endif
