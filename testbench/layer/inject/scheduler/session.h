/* Beginning and ending a schedule, for a worker or in a program. */
#ifndef SCHEDULER_SESSION_H
#define SCHEDULER_SESSION_H

#include "testbench/protocol/schedule-control.h"

extern const struct schedule_control session_control;

/* Maps a program's sheet. False if it cannot. */
bool session_open_program(const char *path);

/* Begins a program's schedule, if it is the first process to have got this far with OpenCL. */
void session_begin_program(bool is_opencl_call);

/* In the child of a fork, which runs freely. */
void session_forked(void);

#endif
