/*
 * A map gives a copy between guard pages, which is within reach only from the moment that the map
 * is known to have ended until the unmap is enqueued. It stays reserved for as long as the object
 * table remembers the mapping.
 */
#ifndef HOSTILE_MAP_SHADOW_H
#define HOSTILE_MAP_SHADOW_H

#include "testbench/layer/core/command.h"

void shadow_command(struct command *command);
void shadow_unmapped(const struct command *command);
/* While a non-blocking map is not known to have ended. */
void shadow_hide(const struct mapping *mapping, bool hidden);
void shadow_before(const struct command *command);
void shadow_after(const struct command *command);
void shadow_free(struct mapping *mapping);

#endif
