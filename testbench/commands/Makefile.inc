bin_PROGRAMS += clrig
clrig_LDADD = $(RIG_LIBS)
clrig_LDFLAGS = $(AM_LDFLAGS) $(REPLACE_POCL_RELEASE)

clrig_SOURCES += \
	testbench/commands/benchmarks.c testbench/commands/benchmarks.h \
	testbench/commands/main.c \
	testbench/commands/verbs.h \
	testbench/commands/worker-main.c
