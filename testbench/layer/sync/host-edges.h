/* The edges that host synchronisation makes, and who holds or waits for which lock. */
#ifndef SYNC_HOST_EDGES_H
#define SYNC_HOST_EDGES_H

#include "testbench/layer/sync/shim.h"

extern const struct shim_listener host_edges_listener;

/* Whether each lock that is taken gets a whole stack. Otherwise only those that block do. */
extern bool host_edges_unwind_all;

/* The calling thread ends, so all that it did precedes its join. */
void host_edges_end_thread(void);

#endif
