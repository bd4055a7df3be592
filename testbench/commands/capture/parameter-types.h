/*
 * The types of kernels' parameters. Argument info gives a typedef by its name alone, so such a
 * program is described by the simulator's compiler, once.
 */
#ifndef CAPTURE_PARAMETER_TYPES_H
#define CAPTURE_PARAMETER_TYPES_H

#include "testbench/commands/capture/captured.h"
#include "testbench/vector/type.h"

struct types;

struct types *types_new(struct workspace *workspace);
void types_free(struct types *types);

/* Of a value, or of what a pointer points to; NULL if unknown. It lasts as long as @p types. */
const struct type *types_find(struct types *types, const struct captured_step *launch,
			      const struct captured_arg *arg);

#endif
