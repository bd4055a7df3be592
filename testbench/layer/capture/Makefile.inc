clrig_layer_la_SOURCES += \
	testbench/layer/capture/calls.c \
	testbench/layer/capture/client.c \
	testbench/layer/capture/describe.c testbench/layer/capture/describe.h \
	testbench/layer/capture/edges.c testbench/layer/capture/edges.h \
	testbench/layer/capture/includes.c testbench/layer/capture/includes.h \
	testbench/layer/capture/recipe.c testbench/layer/capture/recipe.h \
	testbench/layer/capture/select.c testbench/layer/capture/select.h \
	testbench/layer/capture/snapshot.c testbench/layer/capture/snapshot.h \
	testbench/layer/capture/step.c testbench/layer/capture/step.h \
	testbench/layer/capture/store.c testbench/layer/capture/store.h \
	testbench/layer/capture/undefined.c testbench/layer/capture/undefined.h \
	testbench/layer/capture/format.h \
	testbench/layer/capture/words.h
