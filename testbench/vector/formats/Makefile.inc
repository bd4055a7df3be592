libtestbench_a_SOURCES += \
	testbench/vector/formats/data-file.c testbench/vector/formats/data-file.h \
	testbench/vector/formats/npy-dtype.c \
	testbench/vector/formats/npy-dtype.h \
	testbench/vector/formats/npy-read.c \
	testbench/vector/formats/npy-write.c \
	testbench/vector/formats/npy.h \
	testbench/vector/formats/number-text.c \
	testbench/vector/formats/number-text.h \
	testbench/vector/formats/number-write.c testbench/vector/formats/number-write.h \
	testbench/vector/formats/piglit-arg.c \
	testbench/vector/formats/piglit-arg.h \
	testbench/vector/formats/piglit-config.c \
	testbench/vector/formats/piglit-config.h \
	testbench/vector/formats/piglit-script.c \
	testbench/vector/formats/piglit-script.h \
	testbench/vector/formats/piglit-test.c \
	testbench/vector/formats/piglit-test.h \
	testbench/vector/formats/piglit.c \
	testbench/vector/formats/piglit.h \
	testbench/vector/formats/python-literal.c \
	testbench/vector/formats/python-literal.h \
	testbench/vector/formats/text-table.c \
	testbench/vector/formats/text-table.h

SUITES += testbench/tests/test-npy testbench/tests/test-number-text testbench/tests/test-piglit
CLI_TESTS += testbench/tests/numpy.test testbench/tests/piglit.test
EXTRA_DIST += testbench/tests/array-text.h testbench/tests/compare-piglit
