clrig_layer_la_SOURCES += \
	testbench/layer/inject/faults/failed-call.c testbench/layer/inject/faults/failed-call.h \
	testbench/layer/inject/faults/fault-client.c \
	testbench/layer/inject/faults/legal-codes.c testbench/layer/inject/faults/legal-codes.h \
	testbench/layer/inject/faults/libc-faults.c testbench/layer/inject/faults/libc-faults.h \
	testbench/layer/inject/faults/status-word.c testbench/layer/inject/faults/status-word.h \
	testbench/layer/inject/faults/termination.c testbench/layer/inject/faults/termination.h \
	testbench/layer/inject/faults/trigger.c testbench/layer/inject/faults/trigger.h \
	testbench/layer/inject/hostile/host-pointer-cache.c testbench/layer/inject/hostile/host-pointer-cache.h \
	testbench/layer/inject/hostile/hostile-device.c \
	testbench/layer/inject/hostile/hostile-device.h \
	testbench/layer/inject/hostile/late-commands.c testbench/layer/inject/hostile/late-commands.h \
	testbench/layer/inject/hostile/map-shadow.c testbench/layer/inject/hostile/map-shadow.h \
	testbench/layer/inject/hostile/modest-limits.c testbench/layer/inject/hostile/modest-limits.h \
	testbench/layer/inject/hostile/poison.c testbench/layer/inject/hostile/poison.h \
	testbench/layer/inject/hostile/read-poison.c testbench/layer/inject/hostile/read-poison.h \
	testbench/layer/inject/hostile/svm-copy.c testbench/layer/inject/hostile/svm-copy.h \
	testbench/layer/inject/hostile/undefined-poison.c testbench/layer/inject/hostile/undefined-poison.h \
	testbench/layer/inject/reuse/build-reuse.c testbench/layer/inject/reuse/build-reuse.h \
	testbench/layer/inject/reuse/context-reuse.c testbench/layer/inject/reuse/context-reuse.h \
	testbench/layer/inject/reuse/direct-transfers.c \
	testbench/layer/inject/reuse/direct-transfers.h \
	testbench/layer/inject/reuse/link-reuse.c testbench/layer/inject/reuse/link-reuse.h \
	testbench/layer/inject/scheduler/scheduler.h \
	testbench/layer/inject/scheduler/blocked-task.c testbench/layer/inject/scheduler/blocked-task.h \
	testbench/layer/inject/scheduler/decide.c testbench/layer/inject/scheduler/decide.h \
	testbench/layer/inject/scheduler/delay.c testbench/layer/inject/scheduler/delay.h \
	testbench/layer/inject/scheduler/device-tasks.c testbench/layer/inject/scheduler/device-tasks.h \
	testbench/layer/inject/scheduler/focus.c testbench/layer/inject/scheduler/focus.h \
	testbench/layer/inject/scheduler/interruptions.c \
	testbench/layer/inject/scheduler/lock-order.c testbench/layer/inject/scheduler/lock-order.h \
	testbench/layer/inject/scheduler/one-core.c testbench/layer/inject/scheduler/one-core.h \
	testbench/layer/inject/scheduler/scheduler.c \
	testbench/layer/inject/scheduler/scheduler-task.c testbench/layer/inject/scheduler/scheduler-task.h \
	testbench/layer/inject/scheduler/strategy.c testbench/layer/inject/scheduler/strategy.h \
	testbench/layer/inject/scheduler/sync-points.c testbench/layer/inject/scheduler/sync-points.h \
	testbench/layer/inject/scheduler/turn.c testbench/layer/inject/scheduler/turn.h \
	testbench/layer/inject/scheduler/virtual-time.c testbench/layer/inject/scheduler/virtual-time.h \
	testbench/layer/inject/scheduler/waits.c testbench/layer/inject/scheduler/waits.h
