# Programs that use what the layer does not know, and that leave memory undefined. They play
# someone else's, so they are built without the sanitizers.
CLI_TESTS += testbench/tests/extensions.test testbench/tests/capture-contents.test
check_PROGRAMS += testbench/tests/extensions/user testbench/tests/extensions/forgetful

testbench_tests_extensions_user_CFLAGS = -std=gnu11 -g -pthread $(WARNING_CFLAGS)
testbench_tests_extensions_user_LDFLAGS = -pthread
testbench_tests_extensions_user_LDADD = $(OPENCL_LIBS)
testbench_tests_extensions_user_SOURCES = \
	testbench/tests/extensions/invented.c testbench/tests/extensions/invented.h \
	testbench/tests/extensions/setup.c testbench/tests/extensions/setup.h \
	testbench/tests/extensions/user.c

testbench_tests_extensions_forgetful_CFLAGS = -std=gnu11 -g -pthread $(WARNING_CFLAGS)
testbench_tests_extensions_forgetful_LDFLAGS = -pthread
testbench_tests_extensions_forgetful_LDADD = $(OPENCL_LIBS)
testbench_tests_extensions_forgetful_SOURCES = \
	testbench/tests/extensions/forgetful.c \
	testbench/tests/extensions/setup.c testbench/tests/extensions/setup.h
