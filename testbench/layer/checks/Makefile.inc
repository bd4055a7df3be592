clrig_layer_la_SOURCES += \
	testbench/layer/checks/access-flags.c testbench/layer/checks/access-flags.h \
	testbench/layer/checks/activity.c \
	testbench/layer/checks/argument-access.c testbench/layer/checks/argument-access.h \
	testbench/layer/checks/handles.c \
	testbench/layer/checks/hazards.c \
	testbench/layer/checks/kernel-arguments.c \
	testbench/layer/checks/leak-growth.c testbench/layer/checks/leak-growth.h \
	testbench/layer/checks/leaks.c \
	testbench/layer/checks/lock-misuse.c \
	testbench/layer/checks/memory-access.c testbench/layer/checks/memory-access.h \
	testbench/layer/checks/monitor.c \
	testbench/layer/checks/monitor.h \
	testbench/layer/checks/progress.c \
	testbench/layer/checks/races/atomic-edges.c testbench/layer/checks/races/atomic-edges.h \
	testbench/layer/checks/races/call-path.c testbench/layer/checks/races/call-path.h \
	testbench/layer/checks/races/race-client.c \
	testbench/layer/checks/races/race-detect.c testbench/layer/checks/races/race-detect.h \
	testbench/layer/checks/races/race-hooks.h \
	testbench/layer/checks/races/watched-region.c testbench/layer/checks/races/watched-region.h \
	testbench/layer/checks/used-bytes.c testbench/layer/checks/used-bytes.h \
	testbench/layer/checks/refused-calls.c

clrig_races_la_SOURCES += \
	testbench/layer/checks/races/cxx-calls.c \
	testbench/layer/checks/races/idle-hooks.c \
	testbench/layer/checks/races/libc-calls.c \
	testbench/layer/checks/races/tsan-callbacks.c testbench/layer/checks/races/tsan-callbacks.h
