libtestbench_a_SOURCES += \
	testbench/record/amend.c \
	testbench/record/atomics.c testbench/record/atomics.h \
	testbench/record/call-graph.c testbench/record/call-graph.h \
	testbench/record/command.c testbench/record/command.h \
	testbench/record/contents.c testbench/record/contents.h \
	testbench/record/data-files.c \
	testbench/record/drafts.c testbench/record/drafts.h \
	testbench/record/from-text.c testbench/record/from-text.h \
	testbench/record/manuscript.c testbench/record/manuscript.h \
	testbench/record/model.c testbench/record/model.h \
	testbench/record/model-request.c \
	testbench/record/observe.c testbench/record/observe.h \
	testbench/record/outputs.c testbench/record/outputs.h \
	testbench/record/ownership.c testbench/record/ownership.h \
	testbench/record/place.c testbench/record/place.h \
	testbench/record/record.c testbench/record/record.h \
	testbench/record/recording.c testbench/record/recording.h \
	testbench/record/revision.c testbench/record/revision.h \
	testbench/record/splice.c testbench/record/splice.h \
	testbench/record/uses.c testbench/record/uses.h \
	testbench/record/verify.c

SUITES += testbench/tests/test-manuscript
CLI_TESTS += testbench/tests/record.test testbench/tests/record-kernels.test \
	testbench/tests/record-model.test
CLI_TESTS += testbench/tests/record-files.test testbench/tests/record-workload.test
CLI_TESTS += testbench/tests/mishaps.test

SUITES += testbench/tests/test-round-trip
testbench_tests_test_round_trip_SOURCES = testbench/tests/test-round-trip.c \
	testbench/tests/same-vector.c
EXTRA_DIST += testbench/tests/growth
