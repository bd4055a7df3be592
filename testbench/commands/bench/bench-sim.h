/* The simulator's speed. */
#ifndef BENCH_BENCH_SIM_H
#define BENCH_BENCH_SIM_H

#include "testbench/commands/common/benchmark.h"

/* For the benchmark sim-NAME: the kernel NAME, on the simulator and on Oclgrind. */
bool bench_sim_kernel(const struct bench *bench, struct comparison *out, struct result *result);

/* A replay of a small kernel that has just been edited, on the simulator and on the device. */
bool bench_sim_edit(const struct bench *bench, struct comparison *out, struct result *result);

#endif
