liblayer_core_la_SOURCES += \
	testbench/layer/devices/filter.c testbench/layer/devices/filter.h \
	testbench/layer/devices/list.c testbench/layer/devices/list.h
clrig_layer_la_SOURCES += testbench/layer/devices/used.c testbench/layer/devices/used-format.h
libtestbench_a_SOURCES += testbench/layer/devices/list.c
