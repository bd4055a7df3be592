clrig_layer_la_SOURCES += \
	testbench/layer/sync/happens-before.c \
	testbench/layer/sync/happens-before.h \
	testbench/layer/sync/host-edges.c testbench/layer/sync/host-edges.h \
	testbench/layer/sync/interpose.h \
	testbench/layer/sync/shim.c testbench/layer/sync/shim.h \
	testbench/layer/sync/system-calls.c \
	testbench/layer/sync/thread-state.c testbench/layer/sync/thread-state.h \
	testbench/layer/sync/thread-table.c testbench/layer/sync/thread-table.h \
	testbench/layer/sync/vclock.c testbench/layer/sync/vclock.h
