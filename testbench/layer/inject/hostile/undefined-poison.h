/* Memory whose contents are undefined holds poison. */
#ifndef HOSTILE_UNDEFINED_POISON_H
#define HOSTILE_UNDEFINED_POISON_H

#include "testbench/layer/core/command.h"

/* Gives a block that stands in for the call's host pointer, to free() after the call; or NULL. */
void *undefined_poison_enter(struct call *call);
/* Unlocks. */
void undefined_poison_created(struct mem *mem);
void undefined_poison_before(const struct command *command);
/* Unlocks. */
void undefined_poison_after(const struct command *command);

#endif
