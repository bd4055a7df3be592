libtestbench_a_SOURCES += \
	testbench/worker/argument-review.c testbench/worker/argument-review.h \
	testbench/worker/batch.c testbench/worker/batch.h \
	testbench/worker/build-log.c testbench/worker/build-log.h \
	testbench/worker/cache-location.c testbench/worker/cache-location.h \
	testbench/worker/driver-plugin.c testbench/worker/driver-plugin.h \
	testbench/worker/execute.h \
	testbench/worker/execute-call.c \
	testbench/worker/execute-faults.c \
	testbench/worker/execute-job.c \
	testbench/worker/executor.c testbench/worker/executor.h \
	testbench/worker/fixture.c testbench/worker/fixture.h \
	testbench/worker/guarded-buffer.c testbench/worker/guarded-buffer.h \
	testbench/worker/item-reply.c testbench/worker/item-reply.h \
	testbench/worker/loaded-files.c testbench/worker/loaded-files.h \
	testbench/worker/local-memory.c testbench/worker/local-memory.h \
	testbench/worker/message.c testbench/worker/message.h \
	testbench/worker/oclgrind.c testbench/worker/oclgrind.h \
	testbench/worker/oclgrind-log.c testbench/worker/oclgrind-log.h \
	testbench/worker/oclgrind-skip.c testbench/worker/oclgrind-skip.h \
	testbench/worker/open-devices.c testbench/worker/open-devices.h \
	testbench/worker/own-signal.c testbench/worker/own-signal.h \
	testbench/worker/program-cache.c testbench/worker/program-cache.h \
	testbench/worker/rig.c testbench/worker/rig.h \
	testbench/worker/rig-settings.c testbench/worker/rig-settings.h \
	testbench/worker/run-statistics.c testbench/worker/run-statistics.h \
	testbench/worker/service.c testbench/worker/service.h \
	testbench/worker/simulation.c testbench/worker/simulation.h \
	testbench/worker/sim-task.c testbench/worker/sim-task.h \
	testbench/worker/stand-in-source.c testbench/worker/stand-in-source.h \
	testbench/worker/stall.c testbench/worker/stall.h \
	testbench/worker/sweep/configurations.c testbench/worker/sweep/configurations.h \
	testbench/worker/sweep/derived-vector.c testbench/worker/sweep/derived-vector.h \
	testbench/worker/sweep/device-difference.c testbench/worker/sweep/device-difference.h \
	testbench/worker/sweep/sweep-run.c testbench/worker/sweep/sweep-run.h \
	testbench/worker/symptom.c testbench/worker/symptom.h \
	testbench/worker/task.h \
	testbench/worker/trace.c testbench/worker/trace.h \
	testbench/worker/worker-shm.h \
	testbench/worker/workload-vector.c testbench/worker/workload-vector.h
