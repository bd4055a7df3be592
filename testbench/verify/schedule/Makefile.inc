libtestbench_a_SOURCES += \
	testbench/verify/schedule/accuse.c \
	testbench/verify/schedule/accuse.h \
	testbench/verify/schedule/cast.c \
	testbench/verify/schedule/cast.h \
	testbench/verify/schedule/deal.c \
	testbench/verify/schedule/deal.h \
	testbench/verify/schedule/instrument.c \
	testbench/verify/schedule/instrument.h \
	testbench/verify/schedule/limits.c testbench/verify/schedule/limits.h \
	testbench/verify/schedule/mishaps.c \
	testbench/verify/schedule/mishaps.h \
	testbench/verify/schedule/options.h \
	testbench/verify/schedule/replay.c \
	testbench/verify/schedule/replay.h \
	testbench/verify/schedule/saved.c \
	testbench/verify/schedule/saved.h \
	testbench/verify/schedule/scouts.c \
	testbench/verify/schedule/scouts.h \
	testbench/verify/schedule/search.c \
	testbench/verify/schedule/search.h \
	testbench/verify/schedule/shrink.c \
	testbench/verify/schedule/shrink.h \
	testbench/verify/schedule/stage.c \
	testbench/verify/schedule/story.c \
	testbench/verify/schedule/story.h \
	testbench/verify/schedule/stuck.c \
	testbench/verify/schedule/stuck.h \
	testbench/verify/schedule/trial.c \
	testbench/verify/schedule/trial.h

CLI_TESTS += testbench/tests/schedule.test
EXTRA_DIST += testbench/tests/schedule-trials
