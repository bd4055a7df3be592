/*
 * Hands out a context that an earlier run of the driver has released, in place of a new one. On
 * some runtimes a new context costs more than a whole scenario. Nothing here needs the lock.
 */
#ifndef REUSE_CONTEXT_REUSE_H
#define REUSE_CONTEXT_REUSE_H

#include "testbench/layer/core/layer.h"

/* Wraps layer_next. @p evict is to release whatever else is kept for a context. */
void context_reuse_install(void (*evict)(cl_context context));

/* Whether @p context outlives its last release. */
bool context_reuse_is_kept(cl_context context);

#endif
