/* What other clients put on the timeline. These do nothing unless one is being recorded. */
#ifndef RECORD_TIMELINE_CLIENT_H
#define RECORD_TIMELINE_CLIENT_H

#include "testbench/layer/core/layer.h"

/* The scheduler has made another choice than the usual one, on the calling thread. */
void timeline_mark_switch(bool is_preemption, uint32_t stack);

#endif
