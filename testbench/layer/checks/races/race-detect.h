/* Judges each access against the earlier ones, on the monitor's happens-before graph. */
#ifndef RACES_RACE_DETECT_H
#define RACES_RACE_DETECT_H

#include "testbench/layer/checks/races/race-hooks.h"
#include "testbench/layer/core/api-call.h"
#include "testbench/protocol/race-control.h"

/* Lets races be reported again, and ends any exemption. */
void judge_begin_scenario(void);

/* The library's load address, which a race's subject leaves out. */
void judge_set_bias(uintptr_t bias);

void judge_exempt(const void *start, size_t size);

/* @return whether the memory is the subject's own */
bool judge_access(const struct data_access *access);

/* An OpenCL call has written to memory that the subject named. */
void judge_output(struct call *call, const void *address, size_t size);

/* As a write to all of a block, which leaves no mark. */
void judge_freeing(const struct data_access *access);

#endif
