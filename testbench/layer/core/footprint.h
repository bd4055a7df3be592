/* What each kind of enqueue touches, and which of its arguments to copy. */
#ifndef CORE_FOOTPRINT_H
#define CORE_FOOTPRINT_H

#include "testbench/layer/core/command.h"

/* Sets the kind, type and footprint, and makes the arguments the command's own. */
void command_describe(struct command *command);

#endif
