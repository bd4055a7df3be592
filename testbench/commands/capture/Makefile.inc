clrig_SOURCES += \
	testbench/commands/capture/bench-subject.c \
	testbench/commands/capture/capture-command.c

libtestbench_a_SOURCES += \
	testbench/commands/capture/blob-arrays.c testbench/commands/capture/blob-arrays.h \
	testbench/commands/capture/buffer-layout.c testbench/commands/capture/buffer-layout.h \
	testbench/commands/capture/candidate.c testbench/commands/capture/candidate.h \
	testbench/commands/capture/capture.c testbench/commands/capture/capture.h \
	testbench/commands/capture/capture-benchmark.c testbench/commands/capture/capture-benchmark.h \
	testbench/commands/capture/capture-summary.c testbench/commands/capture/capture-summary.h \
	testbench/commands/capture/captured.c testbench/commands/capture/captured.h \
	testbench/commands/capture/captured-device.c testbench/commands/capture/captured-device.h \
	testbench/commands/capture/captured-job.c testbench/commands/capture/captured-job.h \
	testbench/commands/capture/captured-program.c testbench/commands/capture/captured-program.h \
	testbench/commands/capture/confirm.c testbench/commands/capture/confirm.h \
	testbench/commands/capture/confirm-task.c \
	testbench/commands/capture/confirm-verdict.c testbench/commands/capture/confirm-verdict.h \
	testbench/commands/capture/origin.c testbench/commands/capture/origin.h \
	testbench/commands/capture/parameter-types.c testbench/commands/capture/parameter-types.h \
	testbench/commands/capture/raw-bytes.c testbench/commands/capture/raw-bytes.h \
	testbench/commands/capture/workspace.c testbench/commands/capture/workspace.h \
	testbench/commands/capture/write-candidate.c testbench/commands/capture/write-candidate.h
