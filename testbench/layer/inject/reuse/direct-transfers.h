/*
 * A held command costs two switches to the runtime's threads and back, which for a small transfer
 * is nearly all of its time. PoCL's CPU device works in place on a buffer's host pointer. So while
 * schedules or faults are tried by the thousand, in the simulated pass and in a capture, small
 * buffers get storage of the layer's. A held read or write is then a copy on the thread that runs
 * it, and the simulator maps nothing. The application sees its own flags.
 */
#ifndef REUSE_DIRECT_TRANSFERS_H
#define REUSE_DIRECT_TRANSFERS_H

#include "testbench/layer/core/client.h"

/* Wraps layer_next, unless it has done so. */
void direct_transfers_install(void);

/* The hooks of struct client. */
void direct_transfers_arm(struct run_control *run);
void direct_transfers_disarm(struct run_control *run);
void direct_transfers_created(struct object *object);

#endif
