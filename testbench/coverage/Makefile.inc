libtestbench_a_SOURCES += \
	testbench/coverage/c-counters.c testbench/coverage/c-counters.h \
	testbench/coverage/c-tokens.c testbench/coverage/c-tokens.h \
	testbench/coverage/code-coverage.c testbench/coverage/code-coverage.h \
	testbench/coverage/coverage-json.c testbench/coverage/coverage-json.h \
	testbench/coverage/coverage-text.c testbench/coverage/coverage-text.h \
	testbench/coverage/covered-file.c testbench/coverage/covered-file.h \
	testbench/coverage/driver-coverage.c testbench/coverage/driver-coverage.h \
	testbench/coverage/kernel-coverage.c testbench/coverage/kernel-coverage.h \
	testbench/coverage/lcov.c testbench/coverage/lcov.h \
	testbench/coverage/line-origins.c testbench/coverage/line-origins.h
