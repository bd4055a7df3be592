libtestbench_a_SOURCES += \
	testbench/protocol/caller-array.h \
	testbench/protocol/capture-format.h \
	testbench/protocol/control-block.c testbench/protocol/control-block.h \
	testbench/protocol/coverage-format.h \
	testbench/protocol/device-format.h \
	testbench/protocol/device-list.c testbench/protocol/device-list.h \
	testbench/protocol/exit-status.c testbench/protocol/exit-status.h \
	testbench/protocol/fault-codes.c testbench/protocol/fault-codes.h \
	testbench/protocol/fault-control.h \
	testbench/protocol/fault-notation.c testbench/protocol/fault-notation.h \
	testbench/protocol/hostile-control.h \
	testbench/protocol/journal-format.h \
	testbench/protocol/libc-calls.def testbench/protocol/opencl-calls.def \
	testbench/protocol/option-words.h \
	testbench/protocol/race-wrapped-calls.def \
	testbench/protocol/rule.c testbench/protocol/rule.h \
	testbench/protocol/rules.def \
	testbench/protocol/schedule-log.h \
	testbench/protocol/sim-control.h \
	testbench/protocol/thread-table-format.h \
	testbench/protocol/timeline-ring.h \
	testbench/protocol/violation-format.h \
	testbench/protocol/worker-api.h
