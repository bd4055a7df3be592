/*
 * Compiling on every core. PoCL compiles one thing at a time in a process, and a kernel only when
 * it is first launched at a work-group size. So a worker with much to compile supervises workers
 * of its own, which build the programs and make each launch once. It then finds it all in the
 * caches. Nothing that builders see is judged: what fails there is done again by the worker itself.
 */
#ifndef SUPERVISOR_BUILDERS_H
#define SUPERVISOR_BUILDERS_H

#include "testbench/worker/batch.h"

/* It does nothing unless that pays. The user's folder must be current. */
batch_precompiler builders_precompile;

#endif
