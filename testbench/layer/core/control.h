/* The layer's side of the control block and of the worker's API. */
#ifndef CORE_CONTROL_H
#define CORE_CONTROL_H

#include "testbench/protocol/worker-api.h"

/* A client reads its `clients` and `block` as it starts, and adds its own functions. */
extern struct worker_api worker_api;

/* Before the clients start. */
void control_open(void);
/* After they have. */
void control_arm_program(void);

#endif
