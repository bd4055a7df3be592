/*
 * The destination of a non-blocking read holds poison, and its whole pages are traps, until some
 * thread learns that the read has ended. The runtime reads into a stash meanwhile, so the result
 * does not depend on when the command ran.
 */
#ifndef HOSTILE_READ_POISON_H
#define HOSTILE_READ_POISON_H

#include "testbench/layer/memory/pending-uses.h"

void read_poison_begin(const struct use *use);
void read_poison_end(struct command *command, bool gone);
void read_poison_before(struct command *command);
void read_poison_after(struct command *command);

#endif
