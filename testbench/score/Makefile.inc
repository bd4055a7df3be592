libtestbench_a_SOURCES += \
	testbench/score/box-tree.c testbench/score/box-tree.h \
	testbench/score/checks.h \
	testbench/score/compare.c testbench/score/compare.h \
	testbench/score/context.c \
	testbench/score/element.c testbench/score/element.h \
	testbench/score/finding.c testbench/score/finding.h \
	testbench/score/outcome.c \
	testbench/score/output.c \
	testbench/score/pairing.c testbench/score/pairing.h \
	testbench/score/picture.c testbench/score/picture.h \
	testbench/score/poison.c testbench/score/poison.h \
	testbench/score/quick.c testbench/score/quick.h \
	testbench/score/review.c testbench/score/review.h \
	testbench/score/score.c testbench/score/score.h \
	testbench/score/status.c \
	testbench/score/unordered.c testbench/score/unordered.h \
	testbench/score/value.c testbench/score/value.h

SUITES += testbench/tests/test-compare testbench/tests/test-score testbench/tests/test-unordered
CLI_TESTS += testbench/tests/weak-checks.test
