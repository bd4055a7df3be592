/*
 * Command buffers (cl_khr_command_buffer), for clients that must see each launch. The runtime
 * records and checks every command as usual. But when a buffer is enqueued, the layer enqueues its
 * commands one after another instead, as if the application had. Its event is then the last one's.
 *
 * That takes a buffer for one queue with nothing but launches, and copies and fills of buffers. Any
 * other is left to the runtime, as are all calls of unknown extensions: see unknown-calls.h.
 */
#ifndef CORE_COMMAND_BUFFER_H
#define CORE_COMMAND_BUFFER_H

#include "testbench/layer/core/layer.h"

/* A client sets this as it starts. */
extern bool command_buffers_are_expanded;

/* For the rest of the core. */

/* What to give the application for the function at @p address; NULL if it is none of these. */
void *command_buffer_wrap(const char *name, void *address);

/* An unknown function may have changed @p handle, which need not be a command buffer. */
void command_buffer_give_up(const void *handle);

#endif
