clrig_layer_la_SOURCES += \
	driver/core/status.c \
	testbench/layer/account.c testbench/layer/account.h \
	testbench/layer/breach-format.h \
	testbench/layer/breach.c testbench/layer/breach.h \
	testbench/layer/monitor/actor.c \
	testbench/layer/monitor/actor.h \
	testbench/layer/monitor/arguments.c \
	testbench/layer/monitor/board-format.h \
	testbench/layer/monitor/board.c \
	testbench/layer/monitor/board.h \
	testbench/layer/monitor/control.c \
	testbench/layer/monitor/control.h \
	testbench/layer/monitor/edges.c \
	testbench/layer/monitor/explain.c \
	testbench/layer/monitor/graph.c \
	testbench/layer/monitor/graph.h \
	testbench/layer/monitor/handles.c \
	testbench/layer/monitor/hazards.c \
	testbench/layer/monitor/leaks.c \
	testbench/layer/monitor/locks.c \
	testbench/layer/monitor/monitor.c \
	testbench/layer/monitor/node.c \
	testbench/layer/monitor/node.h \
	testbench/layer/monitor/order.h \
	testbench/layer/monitor/parts.h \
	testbench/layer/monitor/progress.c \
	testbench/layer/monitor/roles.c \
	testbench/layer/monitor/roles.h \
	testbench/layer/monitor/touch.c \
	testbench/layer/monitor/touch.h \
	testbench/layer/monitor/vclock.c \
	testbench/layer/monitor/vclock.h

include testbench/tests/monitor/Makefile.inc
