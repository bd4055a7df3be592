/*
 * Fails a library's own allocations and threads, and notes the blocks that it gets. Only that
 * library's imports are redirected, so the runtime and libc itself never meet a failure.
 */
#ifndef FAULTS_LIBC_FAULTS_H
#define FAULTS_LIBC_FAULTS_H

#include "testbench/layer/sync/shim.h"
#include "testbench/protocol/worker-api.h"

extern const struct libc_api libc_faults_api;

/* Another library may free what this one has allocated. */
void libc_faults_note_free(const struct freeing *freeing);

#endif
