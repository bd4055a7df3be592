bin_PROGRAMS += clrig
clrig_LDADD = $(RIG_LIBS)
clrig_LDFLAGS = $(AM_LDFLAGS) $(REPLACE_POCL_RELEASE)
clrig_SOURCES = \
	testbench/cli/bench.c \
	testbench/cli/bench-subject.c \
	testbench/cli/capture.c \
	testbench/cli/devices.c \
	testbench/cli/init.c \
	testbench/cli/identity.c testbench/cli/identity.h \
	testbench/cli/main.c \
	testbench/cli/monitor.c \
	testbench/cli/option-table.c testbench/cli/option-table.h \
	testbench/cli/options.c testbench/cli/options.h \
	testbench/cli/record.c \
	testbench/cli/replay.c \
	testbench/cli/report.c \
	testbench/cli/show.c \
	testbench/cli/show-array.c testbench/cli/show-array.h \
	testbench/cli/show-vector.c testbench/cli/show-vector.h \
	testbench/cli/stress.c \
	testbench/cli/verbs.h \
	testbench/cli/verify.c \
	testbench/cli/worker.c

CLI_TESTS += testbench/tests/options.test testbench/tests/show.test
