clrig_layer_la_SOURCES += \
	testbench/layer/core/call-history.c testbench/layer/core/call-history.h \
	testbench/layer/core/violation.c testbench/layer/core/violation.h

liblayer_core_la_SOURCES += \
	testbench/layer/core/api-call.c testbench/layer/core/api-call.h \
	testbench/layer/core/call-stack.c testbench/layer/core/call-stack.h \
	testbench/layer/core/callback.c testbench/layer/core/callback.h \
	testbench/layer/core/client.h \
	testbench/layer/core/client-transfers.c \
	testbench/layer/core/command.c testbench/layer/core/command.h \
	testbench/layer/core/command-buffer.c testbench/layer/core/command-buffer.h \
	testbench/layer/core/control.c testbench/layer/core/control.h \
	testbench/layer/core/device-filter.c testbench/layer/core/device-filter.h \
	testbench/layer/core/each.h \
	testbench/layer/core/engine.c testbench/layer/core/engine.h \
	testbench/layer/core/footprint.c testbench/layer/core/footprint.h \
	testbench/layer/core/journal-write.c testbench/layer/core/journal-write.h \
	testbench/layer/core/kernel-object.c testbench/layer/core/kernel-object.h \
	testbench/layer/core/kernel-params.c \
	testbench/layer/core/layer.c testbench/layer/core/layer.h \
	testbench/layer/core/loader-entry.c \
	testbench/layer/core/mem-object.c testbench/layer/core/mem-object.h \
	testbench/layer/core/object.c testbench/layer/core/object.h \
	testbench/layer/core/process-lifetime.c testbench/layer/core/process-lifetime.h \
	testbench/layer/core/program-object.c testbench/layer/core/program-object.h \
	testbench/layer/core/python-frames.c testbench/layer/core/python-frames.h \
	testbench/layer/core/route-call.c testbench/layer/core/route-call.h \
	testbench/layer/core/span.c testbench/layer/core/span.h \
	testbench/layer/core/submit.c testbench/layer/core/submit.h \
	testbench/layer/core/thunk.c testbench/layer/core/thunk.h \
	testbench/layer/core/track-objects.c testbench/layer/core/track-objects.h \
	testbench/layer/core/unknown-calls.c testbench/layer/core/unknown-calls.h \
	testbench/layer/core/unwind.c testbench/layer/core/unwind.h \
	testbench/layer/core/validate.c testbench/layer/core/validate.h \
	testbench/layer/core/wrappers.c testbench/layer/core/wrappers.h
