libtestbench_a_SOURCES += \
	testbench/vector/write/describe-code.c \
	testbench/vector/write/describe-data.c testbench/vector/write/describe.h \
	testbench/vector/write/includes.c testbench/vector/write/includes.h \
	testbench/vector/write/ynode.c testbench/vector/write/ynode.h \
	testbench/vector/write/relative-path.c testbench/vector/write/relative-path.h \
	testbench/vector/write/store.c testbench/vector/write/store.h \
	testbench/vector/write/values.c testbench/vector/write/values.h \
	testbench/vector/write/write.c testbench/vector/write/write.h

SUITES += testbench/tests/test-write
testbench_tests_test_write_SOURCES = testbench/tests/test-write.c \
	testbench/tests/random-vector.c testbench/tests/random-vector.h \
	testbench/tests/same-vector.c testbench/tests/same-vector.h

include testbench/record/Makefile.inc
