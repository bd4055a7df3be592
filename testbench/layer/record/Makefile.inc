clrig_layer_la_SOURCES += \
	testbench/layer/record/capture/blob-store.c testbench/layer/record/capture/blob-store.h \
	testbench/layer/record/capture/build-headers.c testbench/layer/record/capture/build-headers.h \
	testbench/layer/record/capture/build-record.c testbench/layer/record/capture/build-record.h \
	testbench/layer/record/capture/capture-client.c \
	testbench/layer/record/capture/captured-step.c testbench/layer/record/capture/captured-step.h \
	testbench/layer/record/capture/chain-edges.c testbench/layer/record/capture/chain-edges.h \
	testbench/layer/record/capture/describe-command.c testbench/layer/record/capture/describe-command.h \
	testbench/layer/record/capture/driver-calls.c \
	testbench/layer/record/capture/selection.c testbench/layer/record/capture/selection.h \
	testbench/layer/record/capture/snapshot.c testbench/layer/record/capture/snapshot.h \
	testbench/layer/record/capture/undefined.c testbench/layer/record/capture/undefined.h \
	testbench/layer/record/child-exits.c \
	testbench/layer/record/child-starts.c \
	testbench/layer/record/crash-client.c \
	testbench/layer/record/crash-record.c testbench/layer/record/crash-record.h \
	testbench/layer/record/crash-signals.c testbench/layer/record/crash-signals.h \
	testbench/layer/record/device-client.c \
	testbench/layer/record/timeline-client.c testbench/layer/record/timeline-client.h \
	testbench/layer/record/timeline-queues.c testbench/layer/record/timeline-queues.h
