clrig_SOURCES += \
	testbench/commands/replay/replay-command.c

libtestbench_a_SOURCES += \
	testbench/commands/replay/replay-task.c \
	testbench/commands/replay/save-actual.c testbench/commands/replay/save-actual.h
