/* The path of a call: through the clients, to whichever part of the core deals with it. */
#ifndef CORE_ROUTE_CALL_H
#define CORE_ROUTE_CALL_H

#include "testbench/layer/core/api-call.h"

/* Takes a call that has its id and arguments through the clients to the runtime. Needs no lock. */
void route_call(struct call *call);

#endif
