/* The beginning and the end of a scheduled run, in a worker or in a program. */
#ifndef SCHEDULER_SESSION_H
#define SCHEDULER_SESSION_H

#include "testbench/layer/core/control.h"

extern const struct scheduler_api scheduler_api;

void session_arm(struct run_control *run);
void session_disarm(struct run_control *run);

/* An armed program's schedule begins at its first OpenCL call or its first new thread. */
void session_begin_program(bool is_opencl_call);
void session_forked(void);

#endif
