/* Devices, contexts, queues, samplers and events: each forwards a call, and notes what it did. */
#ifndef CORE_TRACK_OBJECTS_H
#define CORE_TRACK_OBJECTS_H

#include "testbench/layer/core/api-call.h"

void track_devices(struct call *call);
void track_context(struct call *call);
void track_queue(struct call *call);
void track_queue_property(struct call *call);
void track_sampler(struct call *call);
void track_event(struct call *call);
void track_user_status(struct call *call);

#endif
