/*
 * Where every launch is simulated whole, the device has sub-groups of the chosen width, whatever
 * the runtime has. The runtime must still build each program, so if it has none, the source gets
 * definitions that compile and never run.
 */
#ifndef SIMULATE_SUB_GROUPS_H
#define SIMULATE_SUB_GROUPS_H

#include "testbench/layer/core/api-call.h"

#define SUB_GROUP_EXTENSION "cl_khr_subgroups"
#define SUB_GROUP_FEATURE "__opencl_c_subgroups"
#define SUB_GROUP_NAMES SUB_GROUP_EXTENSION " " SUB_GROUP_FEATURE

bool sub_groups_are_offered(void);

/* Around every call. Both unlock. */
void sub_groups_enter(struct call *call);
void sub_groups_leave(struct call *call);

#endif
