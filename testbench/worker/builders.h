/*
 * Compiling on every core. PoCL compiles one thing at a time in a process, and a kernel only when
 * it is first launched at a work-group size. So a worker with much to compile starts workers of
 * its own that build the programs and rehearse the launches, and then finds it all in the caches.
 * Nothing that they see is judged: what fails there is done again by the worker itself.
 */
#ifndef WORKER_BUILDERS_H
#define WORKER_BUILDERS_H

#include "testbench/worker/rig.h"

struct backlog;

/* @p task is the batch's, which tells how to load its files. */
struct backlog *backlog_new(struct rig *rig, const char *task);

/* Notes what @p vector needs compiled. @p item is its entry in the batch's request. */
void backlog_add(struct backlog *backlog, const struct vector *vector, const json_t *item);

/* Has builders work it off if that pays, and releases it. The user's folder must be current. */
void backlog_finish(struct backlog *backlog, struct worker_shm *worker_shm);

#endif
