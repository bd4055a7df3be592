clrig_layer_la_SOURCES += \
	testbench/layer/crash/children.c \
	testbench/layer/crash/client.c \
	testbench/layer/crash/exit-status.c testbench/layer/crash/exit-status.h \
	testbench/layer/crash/record.c testbench/layer/crash/record.h \
	testbench/layer/crash/signals.c testbench/layer/crash/signals.h
