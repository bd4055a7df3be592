libtestbench_a_SOURCES += \
	testbench/verify/board.h \
	testbench/verify/cause.c testbench/verify/cause.h \
	testbench/verify/churn.c testbench/verify/churn.h \
	testbench/verify/death.c testbench/verify/death.h \
	testbench/verify/function.c \
	testbench/verify/hostile-instrument.c \
	testbench/verify/hostile.c testbench/verify/hostile.h \
	testbench/verify/instrument.c testbench/verify/instrument.h \
	testbench/verify/ledger.c testbench/verify/ledger.h \
	testbench/verify/library.c \
	testbench/verify/options.h \
	testbench/verify/program.c \
	testbench/verify/protocol.c \
	testbench/verify/sanitizer.c testbench/verify/sanitizer.h \
	testbench/verify/scenario.c testbench/verify/scenario.h \
	testbench/verify/stage.c testbench/verify/stage.h \
	testbench/verify/standstill.c testbench/verify/standstill.h \
	testbench/verify/subject-parts.h \
	testbench/verify/subject.c testbench/verify/subject.h \
	testbench/verify/testimony.c testbench/verify/testimony.h \
	testbench/verify/traffic.c testbench/verify/traffic.h \
	testbench/verify/verify.c testbench/verify/verify.h \
	testbench/verify/worker/callee.h \
	testbench/verify/worker/driver-callee.c \
	testbench/verify/worker/fence.c testbench/verify/worker/fence.h \
	testbench/verify/worker/harness-callee.c \
	testbench/verify/worker/oracle.c testbench/verify/worker/oracle.h \
	testbench/verify/worker/service.c

include testbench/verify/races/Makefile.inc
include testbench/verify/schedule/Makefile.inc

SUITES += testbench/tests/test-churn testbench/tests/test-ledger testbench/tests/test-standstill
testbench_tests_test_standstill_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=file_read
CLI_TESTS += testbench/tests/verify.test

include testbench/verify/faults/Makefile.inc

CLI_TESTS += testbench/tests/verify-limits.test
