libtestbench_a_SOURCES += \
	testbench/run/arguments.c testbench/run/arguments.h \
	testbench/run/attempt.c testbench/run/attempt.h \
	testbench/run/batch.c testbench/run/batch.h \
	testbench/run/board.h \
	testbench/run/build-log.c testbench/run/build-log.h \
	testbench/run/builders.c testbench/run/builders.h \
	testbench/run/cache-place.c testbench/run/cache-place.h \
	testbench/run/campaign.c testbench/run/campaign.h \
	testbench/run/compile.c testbench/run/compile.h \
	testbench/run/conclude.c testbench/run/conclude.h \
	testbench/run/control.c testbench/run/control.h \
	testbench/run/devices.c testbench/run/devices.h \
	testbench/run/digest.c testbench/run/digest.h \
	testbench/run/driver-stage.c testbench/run/driver-stage.h \
	testbench/run/execute.h \
	testbench/run/execute-call.c \
	testbench/run/execute-faults.c \
	testbench/run/execute-job.c \
	testbench/run/filter.c testbench/run/filter.h \
	testbench/run/fixture.c testbench/run/fixture.h \
	testbench/run/hang-budget.c testbench/run/hang-budget.h \
	testbench/run/interrupt.c testbench/run/interrupt.h \
	testbench/run/isolate.c testbench/run/isolate.h \
	testbench/run/json-path.c testbench/run/json-path.h \
	testbench/run/local-memory.c testbench/run/local-memory.h \
	testbench/run/logbook.c testbench/run/logbook.h \
	testbench/run/machine.c testbench/run/machine.h \
	testbench/run/oclgrind-log.c testbench/run/oclgrind-log.h \
	testbench/run/oclgrind-pipe.c testbench/run/oclgrind-pipe.h \
	testbench/run/oclgrind-skip.c testbench/run/oclgrind-skip.h \
	testbench/run/oclgrind.c testbench/run/oclgrind.h \
	testbench/run/paths.c testbench/run/paths.h \
	testbench/run/plan.c testbench/run/plan.h \
	testbench/run/plugin.c testbench/run/plugin.h \
	testbench/run/process.c testbench/run/process.h \
	testbench/run/program-device.c testbench/run/program-device.h \
	testbench/run/programs.c testbench/run/programs.h \
	testbench/run/reaper.c testbench/run/reaper.h \
	testbench/run/replay.c \
	testbench/run/rig.c testbench/run/rig.h \
	testbench/run/save-actual.c testbench/run/save-actual.h \
	testbench/run/service.c testbench/run/service.h \
	testbench/run/settings.c testbench/run/settings.h \
	testbench/run/shelf.c testbench/run/shelf.h \
	testbench/run/stall.c testbench/run/stall.h \
	testbench/run/supervisor.c testbench/run/supervisor.h \
	testbench/run/symptom.c testbench/run/symptom.h \
	testbench/run/task.h \
	testbench/run/terms.c testbench/run/terms.h \
	testbench/run/ways/derive.c testbench/run/ways/derive.h \
	testbench/run/ways/diverge.c testbench/run/ways/diverge.h \
	testbench/run/ways/variants.c testbench/run/ways/variants.h \
	testbench/run/ways/ways.c testbench/run/ways/ways.h \
	testbench/run/worker.c testbench/run/worker.h

BUILT_SOURCES += install-dirs.h
CLEANFILES += install-dirs.h
install-dirs.h: Makefile
	$(AM_V_GEN)printf '#define INSTALL_%s "%s"\n' PREFIX '$(prefix)' BINDIR '$(bindir)' \
		LIBDIR '$(libdir)' DATADIR '$(datadir)' INCLUDEDIR '$(includedir)' \
		OPENCL_FLAGS '$(OPENCL_CFLAGS) $(OPENCL_LIBS)' >$@

CLI_TESTS += testbench/tests/replay.test testbench/tests/replay-driver.test testbench/tests/ways.test
CLI_TESTS += testbench/tests/cache.test testbench/tests/devices.test
SUITES += testbench/tests/test-cache
testbench_tests_test_cache_LDADD = $(LOWER_SUITE_LIBS)
testbench_tests_test_cache_LDFLAGS = $(AM_LDFLAGS) $(REPLACE_POCL_RELEASE)
CLI_TESTS += testbench/tests/signals.test
CLI_TESTS += testbench/tests/lost-work.test testbench/tests/machine.test testbench/tests/hangs.test
