clrig_SOURCES += \
	testbench/commands/bench/bench-command.c \
	testbench/commands/bench/sim-subject.c

libtestbench_a_SOURCES += \
	testbench/commands/bench/bench.c testbench/commands/bench/bench.h \
	testbench/commands/bench/bench-drivers.c testbench/commands/bench/bench-drivers.h \
	testbench/commands/bench/bench-piglit.c \
	testbench/commands/bench/bench-replay.c testbench/commands/bench/bench-replay.h \
	testbench/commands/bench/bench-scoring.c testbench/commands/bench/bench-scoring.h \
	testbench/commands/bench/bench-sim.c testbench/commands/bench/bench-sim.h \
	testbench/commands/bench/bench-stress.c testbench/commands/bench/bench-stress.h \
	testbench/commands/bench/callers.c testbench/commands/bench/callers.h \
	testbench/commands/bench/driver-limits.h \
	testbench/commands/bench/driver-memory.c \
	testbench/commands/bench/driver-transfer.c \
	testbench/commands/bench/sim-kernels.c testbench/commands/bench/sim-kernels.h \
	testbench/commands/bench/textbook.c testbench/commands/bench/textbook.h
