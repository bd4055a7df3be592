/*
 * Command buffers (cl_khr_command_buffer). The runtime records and checks every command as usual.
 * But when a buffer is enqueued, the layer enqueues its commands instead, as if the application
 * had, so every client sees them. Sync points become events. The buffer's event is that of its last
 * command or, on an out-of-order queue, of a marker behind them all.
 *
 * A buffer for several queues is left to the runtime, as is one that has been given to a function
 * which is not known here, such as clUpdateMutableCommandsKHR: see unknown-calls.h.
 */
#ifndef CORE_COMMAND_BUFFER_H
#define CORE_COMMAND_BUFFER_H

#include "testbench/layer/core/api-call.h"

/* A client sets this as it starts. */
extern bool command_buffers_are_expanded;

/* Whether this thread's call is one that the layer makes for a buffer, and that must not fail. */
bool command_buffer_is_at_work(void);

/* For the rest of the core. */

/* After a clGetEventInfo: gives a buffer's event the type that it would have had. */
void command_buffer_mend_answer(const struct call *call);

/* What to give the application for the function at @p address; NULL if it is none of these. */
void *command_buffer_wrap(const char *name, void *address);

/* An unknown function may have changed @p handle, which need not be a command buffer. */
void command_buffer_give_up(const void *handle);

#endif
