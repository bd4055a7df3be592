/* Whether the objects that a program has left at its exit grew with its work. */
#ifndef CHECKS_LEAK_GROWTH_H
#define CHECKS_LEAK_GROWTH_H

#include "testbench/layer/core/command.h"

void leak_growth_note_creation(struct object *object);
void leak_growth_note_command(struct command *command);

/* Sets `grows` in the state of each of these that does. */
void leak_growth_judge(struct object *const *leaked, size_t count);

#endif
