clrig_SOURCES += \
	testbench/commands/show/show-array.c testbench/commands/show/show-array.h \
	testbench/commands/show/show-command.c \
	testbench/commands/show/show-vector.c testbench/commands/show/show-vector.h

libtestbench_a_SOURCES += \
	testbench/commands/show/animation.c testbench/commands/show/animation.h \
	testbench/commands/show/animation-frames.c testbench/commands/show/animation-frames.h \
	testbench/commands/show/animation-screen.c testbench/commands/show/animation-screen.h
