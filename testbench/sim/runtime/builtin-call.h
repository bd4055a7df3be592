/* The runtime's side of builtin.h: calling a built-in, and keeping what kernels print. */
#ifndef SIM_RUNTIME_BUILTIN_CALL_H
#define SIM_RUNTIME_BUILTIN_CALL_H

#include "testbench/sim/runtime/run.h"

void builtin_get_calls(struct abi_calls *calls);

/* Prints what the runners' work-items printed, in the order of their ids between barriers. */
void output_print(const struct run *run, const struct runner *runners, size_t n_runners);
void output_free(struct runner *runner);

#endif
