#include "config.h"

#include "testbench/commands/benchmarks.h"

#include "testbench/commands/bench/bench-drivers.h"
#include "testbench/commands/bench/bench-replay.h"
#include "testbench/commands/bench/bench-scoring.h"
#include "testbench/commands/bench/bench-sim.h"
#include "testbench/commands/bench/bench-stress.h"
#include "testbench/commands/capture/capture-benchmark.h"
#include "testbench/commands/mutate/mutate-benchmark.h"
#include "testbench/commands/verify/schedule/schedule-benchmark.h"

const struct benchmark benchmarks[] = {
	{"driver", "requests/s", bench_driver},
	{"driver-alone", "requests/s", bench_driver_alone},
	{"driver-crowd", "requests/s", bench_driver_crowd},
	{"driver-large", "requests/s", bench_driver_large},
	{"driver-memory", "MB/s", bench_driver_memory},
	{"driver-bulk", "requests/s", bench_driver_bulk},
	{"driver-transfer", "MB/s", bench_driver_transfer},
	{"capture-idle", "launches/s", bench_capture_idle},
	{"capture-write", "MB/s", bench_capture_write},
	{"schedule", "schedules/s", bench_schedule},
	{"compare", "MB/s", bench_scoring},
	{"replay-many", "vectors/s", bench_replay_many},
	{0},
};

const struct benchmark long_benchmarks[] = {
	{"capture-small", "launches/s", bench_capture_small},
	{"replay-cold", "files/s", bench_replay_cold},
	{"replay-warm", "files/s", bench_replay_warm},
	{"sim-stream", "k elements/s", bench_sim_kernel},
	{"sim-stencil", "k elements/s", bench_sim_kernel},
	{"sim-reduction", "k elements/s", bench_sim_kernel},
	{"sim-scan", "k elements/s", bench_sim_kernel},
	{"sim-product", "k elements/s", bench_sim_kernel},
	{"sim-histogram", "k elements/s", bench_sim_kernel},
	{"sim-sort", "k elements/s", bench_sim_kernel},
	{"sim-hash", "k elements/s", bench_sim_kernel},
	{"sim-edit", "replays/s", bench_sim_edit},
	{"stress-model", "requests/s", bench_stress_model},
	{"mutate", "mutants/s", bench_mutate},
	{0},
};
