/* Checks each access against the earlier ones, on the happens-before graph. */
#ifndef RACES_RACE_DETECT_H
#define RACES_RACE_DETECT_H

#include "testbench/layer/checks/races/race-hooks.h"
#include "testbench/layer/core/api-call.h"

/* Lets races be reported again, and ends any exemption. */
void race_detect_begin_scenario(void);

/* The library's load address, which a race's offsets leave out. */
void race_detect_set_bias(uintptr_t bias);

void race_detect_exempt(const void *start, size_t size);

/* @return whether the memory is the target's own */
bool race_detect_access(const struct data_access *access);

/* An OpenCL call has written to memory that the target named. */
void race_detect_output(struct call *call, const void *address, size_t size);

/* As a write to all of a block, which leaves no mark. */
void race_detect_freeing(const struct data_access *access);

#endif
