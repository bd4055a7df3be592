/* Switching between stacks. */
#ifndef SIM_RUNTIME_FIBER_H
#define SIM_RUNTIME_FIBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On this processor. */
bool fiber_is_supported(void);

/*
 * @p main must not return, and @p top is aligned to 16 bytes.
 * @return a stack pointer to switch to
 */
void *fiber_prepare(void *top, void (*main)(void *argument), void *argument);

/* Saves the current stack pointer in @p from, and returns when that is switched to. */
__attribute__((visibility("hidden"))) void fiber_switch(void **from, void *to);

/*
 * Gives the thread OpenCL's floating-point mode, whatever the program has chosen for itself.
 * @return the mode to restore
 */
uint64_t fiber_enter_float_mode(bool flushes_denormals);
void fiber_restore_float_mode(uint64_t mode);

#endif
