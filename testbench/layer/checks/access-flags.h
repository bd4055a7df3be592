/* The three-call interface tells which buffers its kernel reads, and which it writes. */
#ifndef CHECKS_ACCESS_FLAGS_H
#define CHECKS_ACCESS_FLAGS_H

#include "testbench/layer/core/command.h"

/* Reports each buffer of a launch of the firmware whose flags forbid what that does to it. */
void access_flags_check(struct command *command);

#endif
