libtestbench_a_SOURCES += \
	testbench/layer/crash/exit-status.c \
	testbench/report/excerpt.h \
	testbench/trace/confirm.c \
	testbench/trace/environment.c testbench/trace/environment.h \
	testbench/trace/journal.c testbench/trace/journal.h \
	testbench/trace/launch.c testbench/trace/launch.h \
	testbench/trace/loader.c testbench/trace/loader.h \
	testbench/trace/symbols.c testbench/trace/symbols.h

libtestbench_a_SOURCES += \
	testbench/trace/autopsy.c testbench/trace/autopsy.h \
	testbench/trace/program-end.c testbench/trace/program-end.h \
	testbench/trace/sighting.c testbench/trace/sighting.h \
	testbench/trace/suppressions.c testbench/trace/suppressions.h \
	testbench/trace/used-devices.c testbench/trace/used-devices.h \
	testbench/trace/watch.c testbench/trace/watch.h

include testbench/layer/crash/Makefile.inc

CLI_TESTS += testbench/tests/program-end.test testbench/tests/excerpts.test
