clrig_SOURCES += \
	testbench/commands/stress/stress-command.c

libtestbench_a_SOURCES += \
	testbench/commands/stress/coverage.c testbench/commands/stress/coverage.h \
	testbench/commands/stress/crash-blame.c testbench/commands/stress/crash-blame.h \
	testbench/commands/stress/diagnose.c testbench/commands/stress/diagnose.h \
	testbench/commands/stress/drawn/contents.c testbench/commands/stress/drawn/contents.h \
	testbench/commands/stress/drawn/corpus.c testbench/commands/stress/drawn/corpus.h \
	testbench/commands/stress/drawn/drawn-requests.c testbench/commands/stress/drawn/drawn-requests.h \
	testbench/commands/stress/drawn/keep.c testbench/commands/stress/drawn/keep.h \
	testbench/commands/stress/drawn/mutate-recipe.c testbench/commands/stress/drawn/mutate-recipe.h \
	testbench/commands/stress/drawn/oracle.c testbench/commands/stress/drawn/oracle.h \
	testbench/commands/stress/drawn/shrink-vector.c testbench/commands/stress/drawn/shrink-vector.h \
	testbench/commands/stress/drawn/solve.c testbench/commands/stress/drawn/solve.h \
	testbench/commands/stress/drawn/steering.c testbench/commands/stress/drawn/steering.h \
	testbench/commands/stress/drawn/recipe.c testbench/commands/stress/drawn/recipe.h \
	testbench/commands/stress/probe.c testbench/commands/stress/probe.h \
	testbench/commands/stress/reproducer.c testbench/commands/stress/reproducer.h \
	testbench/commands/stress/request-source.c testbench/commands/stress/request-source.h \
	testbench/commands/stress/rerun-command.c testbench/commands/stress/rerun-command.h \
	testbench/commands/stress/search.c testbench/commands/stress/search.h \
	testbench/commands/stress/shrink-request.c testbench/commands/stress/shrink-request.h \
	testbench/commands/stress/sim-sample.c testbench/commands/stress/sim-sample.h \
	testbench/commands/stress/source-list.c testbench/commands/stress/source-list.h \
	testbench/commands/stress/stress.c testbench/commands/stress/stress.h \
	testbench/commands/stress/stress-counters.c testbench/commands/stress/stress-counters.h \
	testbench/commands/stress/stress-service.c testbench/commands/stress/stress-service.h \
	testbench/commands/stress/stress-summary.c testbench/commands/stress/stress-summary.h \
	testbench/commands/stress/traffic-request.c testbench/commands/stress/traffic-request.h
