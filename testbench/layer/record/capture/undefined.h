/*
 * Memory whose contents OpenCL leaves undefined holds whatever the process last had there, such as
 * a password. It is cleared before the program gets it, so that no transfer, map or kernel can
 * carry such bytes into a capture.
 */
#ifndef CAPTURE_UNDEFINED_H
#define CAPTURE_UNDEFINED_H

#include "testbench/layer/core/command.h"

/* The client's hooks. The second unlocks. */
void undefined_enter(struct call *call);
void undefined_created(struct mem *mem);
void undefined_leave(struct call *call);

/* Notes what @p command may write, and where it may take bytes that were not cleared. */
void undefined_note_writes(const struct command *command);

/* Whether the program has not written to any of its storage yet. */
bool undefined_is_fresh(const struct mem *mem);

/* Whether it may hold bytes that could not be cleared. */
bool undefined_has_leftovers(const struct mem *mem);

#endif
