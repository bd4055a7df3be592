clrig_SOURCES += \
	testbench/commands/init/init-command.c

libtestbench_a_SOURCES += \
	testbench/commands/init/destination.c testbench/commands/init/destination.h \
	testbench/commands/init/fit.c testbench/commands/init/fit.h \
	testbench/commands/init/formula.c testbench/commands/init/formula.h \
	testbench/commands/init/guess.c testbench/commands/init/guess.h \
	testbench/commands/init/init.c testbench/commands/init/init.h \
	testbench/commands/init/roles.c testbench/commands/init/roles.h \
	testbench/commands/init/room.c testbench/commands/init/room.h \
	testbench/commands/init/source-hints.c testbench/commands/init/source-hints.h \
	testbench/commands/init/starter.c testbench/commands/init/starter.h \
	testbench/commands/init/starter-write.c \
	testbench/commands/init/trial-runner.c testbench/commands/init/trial-runner.h \
	testbench/commands/init/trial-service.c \
	testbench/commands/init/values.c testbench/commands/init/values.h \
	testbench/commands/init/vary.c testbench/commands/init/vary.h
