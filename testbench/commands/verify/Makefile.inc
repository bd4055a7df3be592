clrig_SOURCES += \
	testbench/commands/verify/try-reruns.c testbench/commands/verify/try-reruns.h \
	testbench/commands/verify/verify-command.c

libtestbench_a_SOURCES += \
	testbench/commands/verify/crash-report.c testbench/commands/verify/crash-report.h \
	testbench/commands/verify/driver-requests.c testbench/commands/verify/driver-requests.h \
	testbench/commands/verify/early-build.c testbench/commands/verify/early-build.h \
	testbench/commands/verify/faults/fault-config.c testbench/commands/verify/faults/fault-config.h \
	testbench/commands/verify/faults/fault-order.c testbench/commands/verify/faults/fault-order.h \
	testbench/commands/verify/faults/fault-sites.c testbench/commands/verify/faults/fault-sites.h \
	testbench/commands/verify/faults/fault-stage.c \
	testbench/commands/verify/faults/fault-sweep.c testbench/commands/verify/faults/fault-sweep.h \
	testbench/commands/verify/faults/fault-variants.c testbench/commands/verify/faults/fault-variants.h \
	testbench/commands/verify/faults/fault-verdict.c testbench/commands/verify/faults/fault-verdict.h \
	testbench/commands/verify/function-stage.c \
	testbench/commands/verify/hostile-stage.c \
	testbench/commands/verify/instrument.c testbench/commands/verify/instrument.h \
	testbench/commands/verify/library-target.c \
	testbench/commands/verify/kernels-stage.c \
	testbench/commands/verify/locate.c testbench/commands/verify/locate.h \
	testbench/commands/verify/program-target.c \
	testbench/commands/verify/protocol-stage.c \
	testbench/commands/verify/races/instrumented-build.c testbench/commands/verify/races/instrumented-build.h \
	testbench/commands/verify/races/race-findings.c testbench/commands/verify/races/race-findings.h \
	testbench/commands/verify/races/race-stage.c \
	testbench/commands/verify/races/unmodelled-sync.c testbench/commands/verify/races/unmodelled-sync.h \
	testbench/commands/verify/races/variables.c testbench/commands/verify/races/variables.h \
	testbench/commands/verify/sanitizer.c testbench/commands/verify/sanitizer.h \
	testbench/commands/verify/scenario.c testbench/commands/verify/scenario.h \
	testbench/commands/verify/scenario-shm.h \
	testbench/commands/verify/schedule/conflicts.c testbench/commands/verify/schedule/conflicts.h \
	testbench/commands/verify/schedule/steer.c testbench/commands/verify/schedule/steer.h \
	testbench/commands/verify/schedule/deadlock-findings.c testbench/commands/verify/schedule/deadlock-findings.h \
	testbench/commands/verify/schedule/generate.c testbench/commands/verify/schedule/generate.h \
	testbench/commands/verify/schedule/parallel-search.c testbench/commands/verify/schedule/parallel-search.h \
	testbench/commands/verify/schedule/print-interleaving.c testbench/commands/verify/schedule/print-interleaving.h \
	testbench/commands/verify/schedule/replay-schedule.c testbench/commands/verify/schedule/replay-schedule.h \
	testbench/commands/verify/schedule/report-failure.c testbench/commands/verify/schedule/report-failure.h \
	testbench/commands/verify/schedule/schedule-faults.c testbench/commands/verify/schedule/schedule-faults.h \
	testbench/commands/verify/schedule/detection-benchmark.c \
	testbench/commands/verify/schedule/schedule-benchmark.c testbench/commands/verify/schedule/schedule-benchmark.h \
	testbench/commands/verify/schedule/schedule-file.c testbench/commands/verify/schedule/schedule-file.h \
	testbench/commands/verify/schedule/schedule-limits.c testbench/commands/verify/schedule/schedule-limits.h \
	testbench/commands/verify/schedule/schedule-options.h \
	testbench/commands/verify/schedule/schedule-runner.c testbench/commands/verify/schedule/schedule-runner.h \
	testbench/commands/verify/schedule/schedule-stage.c \
	testbench/commands/verify/schedule/search.c testbench/commands/verify/schedule/search.h \
	testbench/commands/verify/schedule/shrink-schedule.c testbench/commands/verify/schedule/shrink-schedule.h \
	testbench/commands/verify/schedule/task-names.c testbench/commands/verify/schedule/task-names.h \
	testbench/commands/verify/signature.c testbench/commands/verify/signature.h \
	testbench/commands/verify/stage.c testbench/commands/verify/stage.h \
	testbench/commands/verify/target-copies.c testbench/commands/verify/target-copies.h \
	testbench/commands/verify/target.c testbench/commands/verify/target.h \
	testbench/commands/verify/target-kind.h \
	testbench/commands/verify/verify.c testbench/commands/verify/verify.h \
	testbench/commands/verify/verify-options.h \
	testbench/commands/verify/worker/driver-call.c testbench/commands/verify/worker/driver-call.h \
	testbench/commands/verify/worker/guard-pages.c testbench/commands/verify/worker/guard-pages.h \
	testbench/commands/verify/worker/oracle.c testbench/commands/verify/worker/oracle.h \
	testbench/commands/verify/worker/verify-service.c testbench/commands/verify/worker/verify-service.h
