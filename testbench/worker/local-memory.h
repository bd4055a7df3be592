/*
 * Poisoning a device's local memory. A new process finds zeros there, so a kernel that reads what
 * it never wrote gives steady results until another kernel has left something behind.
 */
#ifndef WORKER_LOCAL_MEMORY_H
#define WORKER_LOCAL_MEMORY_H

#include "testbench/worker/fixture.h"

/* Leaves words made from @p poison in local memory, if the fixture's vector may use any. */
void local_memory_poison(const struct fixture *fixture, unsigned char poison);

#endif
