clrig_layer_la_SOURCES += \
	testbench/layer/hostile/build.c \
	testbench/layer/hostile/cache.c \
	testbench/layer/hostile/client.c \
	testbench/layer/hostile/control.h \
	testbench/layer/hostile/device.h \
	testbench/layer/hostile/fresh.c \
	testbench/layer/hostile/limits.c \
	testbench/layer/hostile/poison.c \
	testbench/layer/hostile/schedule.c \
	testbench/layer/hostile/shadow.c \
	testbench/layer/hostile/svm.c \
	testbench/layer/hostile/trace.c \
	testbench/layer/hostile/veil.c
include testbench/tests/hostile/Makefile.inc
