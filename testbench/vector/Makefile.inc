libtestbench_a_SOURCES += \
	testbench/vector/bounds.h \
	testbench/vector/device-info.c \
	testbench/vector/device-info.h \
	testbench/vector/find.c \
	testbench/vector/image.c \
	testbench/vector/image.h \
	testbench/vector/keyword.c \
	testbench/vector/keyword.h \
	testbench/vector/load.c \
	testbench/vector/load.h \
	testbench/vector/misspelt.c \
	testbench/vector/misspelt.h \
	testbench/vector/pool.c \
	testbench/vector/pool.h \
	testbench/vector/read-arg.c \
	testbench/vector/read-array.c \
	testbench/vector/read-buffers.c \
	testbench/vector/read-document.c \
	testbench/vector/read-expect.c \
	testbench/vector/read-faults.c \
	testbench/vector/read-generated.c \
	testbench/vector/read-matrix.c \
	testbench/vector/read-program.c \
	testbench/vector/read-requires.c \
	testbench/vector/read-steps.c \
	testbench/vector/read-types.c \
	testbench/vector/read-value.c \
	testbench/vector/reader.c \
	testbench/vector/reader.h \
	testbench/vector/requires.c \
	testbench/vector/requires.h \
	testbench/vector/scalar.c \
	testbench/vector/spelling.c \
	testbench/vector/spelling.h \
	testbench/vector/split.c \
	testbench/vector/split.h \
	testbench/vector/text-file.c \
	testbench/vector/text-file.h \
	testbench/vector/tree.c \
	testbench/vector/tree.h \
	testbench/vector/type.c \
	testbench/vector/type.h \
	testbench/vector/vector.c \
	testbench/vector/vector.h

SUITES += \
	testbench/tests/test-compat \
	testbench/tests/test-find \
	testbench/tests/test-load-refusals \
	testbench/tests/test-load \
	testbench/tests/test-requires \
	testbench/tests/test-scalar
CLI_TESTS += testbench/tests/format.test testbench/tests/compat.test
