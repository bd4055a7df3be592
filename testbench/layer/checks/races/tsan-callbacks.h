/* What the files of clrig-races.so share. */
#ifndef RACES_TSAN_CALLBACKS_H
#define RACES_TSAN_CALLBACKS_H

#include "testbench/layer/checks/races/race-hooks.h"

/* Begins the definition of a function that only instrumented code calls. */
#define CALLBACK(type, name, ...)                                      \
	__attribute__((visibility("default"))) type name(__VA_ARGS__); \
	type name(__VA_ARGS__)

/* A program may also run without clrig, and so without the layer. */
#pragma weak clrig_races_hooks
extern const struct races_hooks idle_hooks;

static inline const struct races_hooks *hooks(void)
{
	return &clrig_races_hooks ? &clrig_races_hooks : &idle_hooks;
}

#define CALLER __builtin_return_address(0)
#define TELL(address, size, flags, name) \
	hooks()->access(&(struct data_access){address, size, flags, CALLER, name})

#endif
