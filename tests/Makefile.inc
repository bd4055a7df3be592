# Every test speaks TAP: the Check suites (test-*.c) and the command-line tests (*.test).
TEST_EXTENSIONS = .test
TEST_LOG_COMPILER = bash
TEST_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(TEST_LOG_DRIVER)
AM_TESTS_ENVIRONMENT = \
	export SOURCE_DIR='$(abs_top_srcdir)' BUILD_DIR='$(abs_top_builddir)' CC='$(CC)' \
		SANITIZER='$(SANITIZER)'; \
	. '$(abs_top_srcdir)/tests/environment.sh';

TESTS = $(SUITES) $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/cli/lib.sh tests/environment.sh \
	tests/lsan.supp tests/data tests/corpus

check_LIBRARIES += libsuite.a
libsuite_a_SOURCES = tests/unit/suite.c tests/unit/suite.h
LDADD = libsuite.a $(RIG_LIBS) $(CHECK_LIBS)

if HAVE_CHECK
check_PROGRAMS += $(SUITES)
else
check-local:
	@echo 'make check needs the Check library: install it and run configure again' >&2; exit 1
endif

# The suites of the layers below the testbench, which are quick to build and worth running under TSan.
LOWER_SUITE_LIBS = libsuite.a libhost.a libutil.a libclrig-core.la $(OPENCL_LIBS) $(CHECK_LIBS) -ldl -lm
LOWER_SUITES = $(DRIVER_SUITES) tests/unit/test-host
tests_unit_test_host_LDADD = $(LOWER_SUITE_LIBS)
thread-suites: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(LOWER_SUITES)
check-threads: thread-suites
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(LOWER_SUITES)' check_PROGRAMS= check_LIBRARIES= check_LTLIBRARIES=
.PHONY: thread-suites check-threads

# Builds all that `check` runs.
check-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_LIBRARIES) $(check_LTLIBRARIES) $(check_PROGRAMS)
.PHONY: check-programs

# The whole default verify on each driver of the corpus, and its kernels on PoCL. It takes minutes.
CORPUS_TESTS = tests/corpus/default-verify-1.test tests/corpus/default-verify-2.test \
	tests/corpus/default-verify-3.test tests/corpus/kernels-on-pocl.test
check-corpus: all
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(CORPUS_TESTS)' check_PROGRAMS= check_LIBRARIES= check_LTLIBRARIES=
.PHONY: check-corpus

EXTRA_DIST += tests/tools/installed.sh tests/tools/installs.sh tests/tools/manual

# The pages whose commands are run. They all are with PAGES='README.md docs/*.md', for some minutes.
PAGES = README.md docs/tutorial-*.md docs/projects.md
installcheck-local:
	export PATH='$(DESTDIR)$(bindir)':"$$PATH" LD_LIBRARY_PATH='$(DESTDIR)$(libdir)' \
		PKG_CONFIG_PATH='$(DESTDIR)$(pkgconfigdir)' PKG_CONFIG_SYSROOT_DIR='$(DESTDIR)'; \
		cd $(srcdir) && bash tests/tools/manual/run-pages.sh $(PAGES)
	cd / && $(SHELL) '$(abs_top_srcdir)/tests/tools/installed.sh' '$(DESTDIR)$(bindir)' '$(DESTDIR)$(pkgdatadir)' \
		'$(abs_top_srcdir)/tests/data'

DRIVER_SUITES = tests/unit/test-driver-setup tests/unit/test-driver-run \
	tests/unit/test-driver-calls
SUITES += $(DRIVER_SUITES)

# The spy defines OpenCL's functions, so only these programs may link it.
check_LIBRARIES += libspy.a
libspy_a_SOURCES = tests/unit/spy.c tests/unit/spy.h \
	tests/unit/job-kit.c tests/unit/job-kit.h
tests_unit_test_driver_setup_LDADD = libspy.a $(LOWER_SUITE_LIBS)
tests_unit_test_driver_run_LDADD = libspy.a $(LOWER_SUITE_LIBS)
tests_unit_test_driver_calls_LDADD = libspy.a libclrig-driver.la $(LOWER_SUITE_LIBS)
tests_unit_test_driver_run_LDFLAGS = $(AM_LDFLAGS) $(REPLACE_POCL_RELEASE)
tests_unit_test_driver_calls_LDFLAGS = $(AM_LDFLAGS) $(REPLACE_POCL_RELEASE) -no-install

EXTRA_DIST += tests/unit/array-text.h tests/tools/compare-piglit

tests_unit_test_write_SOURCES = tests/unit/test-write.c \
	tests/unit/random-vector.c tests/unit/random-vector.h \
	tests/unit/same-vector.c tests/unit/same-vector.h

tests_unit_test_round_trip_SOURCES = tests/unit/test-round-trip.c \
	tests/unit/same-vector.c
EXTRA_DIST += tests/tools/check-includes tests/tools/growth tests/tools/timings

tests_unit_test_cache_LDADD = $(LOWER_SUITE_LIBS)
tests_unit_test_cache_LDFLAGS = $(AM_LDFLAGS) $(REPLACE_POCL_RELEASE)
tests_unit_test_watchdog_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=proc_read_numbers
EXTRA_DIST += tests/tools/schedule-trials tests/tools/real-programs

# These cases break the rules of memory on purpose, and a sanitizer would hide the heap's calls.
check_PROGRAMS += tests/programs/hostile/cases
tests_programs_hostile_cases_SOURCES = \
	tests/programs/hostile/legal-memory.c \
	tests/programs/hostile/memory-helpers.c tests/programs/hostile/memory-helpers.h \
	tests/programs/hostile/behaviours.c \
	tests/programs/hostile/array-requests.c \
	tests/programs/hostile/device-violations.c \
	tests/programs/hostile/monitor-violations.c \
	tests/programs/layer/test-case.c tests/programs/layer/test-case.h
tests_programs_hostile_cases_CFLAGS = $(LAYER_CFLAGS) -g -fno-optimize-sibling-calls
tests_programs_hostile_cases_LDFLAGS = -pthread
tests_programs_hostile_cases_LDADD = $(OPENCL_LIBS)

EXTRA_DIST += tests/programs/hostile/arrays.py

# It is built as a user's program would be: with lines, and without the sanitizers.
check_PROGRAMS += tests/programs/monitor/cases
tests_programs_monitor_cases_SOURCES = \
	tests/programs/layer/test-case.c \
	tests/programs/monitor/violations-threads.c \
	tests/programs/monitor/violations.c tests/programs/monitor/violations-threads.h \
	tests/programs/monitor/legal-commands.c \
	tests/programs/monitor/legal-threads.c \
	tests/programs/monitor/monitor-helpers.c tests/programs/monitor/monitor-helpers.h
tests_programs_monitor_cases_CFLAGS = $(LAYER_CFLAGS) -g -fno-optimize-sibling-calls
tests_programs_monitor_cases_LDFLAGS = -pthread
tests_programs_monitor_cases_LDADD = $(OPENCL_LIBS)

EXTRA_DIST += tests/programs/monitor/cost

check_PROGRAMS += tests/programs/extensions/user tests/programs/extensions/forgetful

tests_programs_extensions_user_CFLAGS = -std=gnu11 -g -pthread $(WARNING_CFLAGS)
tests_programs_extensions_user_LDFLAGS = -pthread
tests_programs_extensions_user_LDADD = $(OPENCL_LIBS)
tests_programs_extensions_user_SOURCES = \
	tests/programs/extensions/invented.c tests/programs/extensions/invented.h \
	tests/programs/extensions/setup.c tests/programs/extensions/setup.h \
	tests/programs/extensions/user.c

check_PROGRAMS += tests/programs/extensions/recent
tests_programs_extensions_recent_CFLAGS = -std=gnu11 -g -pthread $(WARNING_CFLAGS)
tests_programs_extensions_recent_LDFLAGS = -pthread
tests_programs_extensions_recent_LDADD = $(OPENCL_LIBS)
tests_programs_extensions_recent_SOURCES = \
	tests/programs/extensions/emulated.c tests/programs/extensions/emulated.h \
	tests/programs/extensions/recent.c \
	tests/programs/extensions/setup.c tests/programs/extensions/setup.h

tests_programs_extensions_forgetful_CFLAGS = -std=gnu11 -g -pthread $(WARNING_CFLAGS)
tests_programs_extensions_forgetful_LDFLAGS = -pthread
tests_programs_extensions_forgetful_LDADD = $(OPENCL_LIBS)
tests_programs_extensions_forgetful_SOURCES = \
	tests/programs/extensions/forgetful.c \
	tests/programs/extensions/setup.c tests/programs/extensions/setup.h

# The layer's core with a test client in it, and a program to run under that.
check_LTLIBRARIES = tests/programs/layer/probe.la
tests_programs_layer_probe_la_SOURCES = tests/programs/layer/probe.c
tests_programs_layer_probe_la_CFLAGS = $(LAYER_CFLAGS)
tests_programs_layer_probe_la_LDFLAGS = $(LAYER_LDFLAGS) -rpath $(pkglibdir)
tests_programs_layer_probe_la_LIBADD = liblayer-core.la

check_PROGRAMS += tests/programs/layer/cases
tests_programs_layer_cases_SOURCES = \
	tests/programs/layer/legal.c \
	tests/programs/layer/special.c \
	tests/programs/layer/test-case.c tests/programs/layer/test-case.h
tests_programs_layer_cases_CFLAGS = $(AM_CFLAGS) -g
tests_programs_layer_cases_LDADD = $(OPENCL_LIBS)

EXTRA_tests_unit_test_layer_DEPENDENCIES = \
	tests/programs/layer/probe.la tests/programs/layer/cases$(EXEEXT)
tests_unit_test_trace_SOURCES = tests/unit/test-trace.c testbench/layer/core/span.c

check_PROGRAMS += tests/programs/capture/app tests/programs/capture/caller

# It plays someone else's program, so it is built without the sanitizers.
tests_programs_capture_app_CFLAGS = -std=gnu11 -pthread $(WARNING_CFLAGS)
tests_programs_capture_app_LDFLAGS = -pthread
tests_programs_capture_app_LDADD = $(OPENCL_LIBS)
tests_programs_capture_app_SOURCES = \
	tests/programs/capture/app.c tests/programs/capture/app.h \
	tests/programs/capture/arguments.c \
	tests/programs/capture/order.c \
	tests/programs/capture/programs.c

tests_programs_capture_caller_LDFLAGS = $(AM_LDFLAGS) -no-install
tests_programs_capture_caller_LDADD = libclrig-driver.la

FUZZ_TARGETS = \
	tests/fuzz/arrays.c \
	tests/fuzz/entry.c \
	tests/fuzz/expression.c \
	tests/fuzz/journal.c \
	tests/fuzz/mutate.c \
	tests/fuzz/settings.c \
	tests/fuzz/sources.c \
	tests/fuzz/vectors.c \
	tests/unit/same-vector.c

check_PROGRAMS += tests/fuzz/plain
tests_fuzz_plain_SOURCES = $(FUZZ_TARGETS) tests/fuzz/fuzz.h \
	tests/fuzz/plain.c
tests_fuzz_plain_LDADD = $(RIG_LIBS)

EXTRA_DIST += tests/fuzz/run tests/fuzz/seeds.sh

# For fuzz/run. Only the parsers are compiled again, and the rest comes from the libraries.
FUZZ_CC = clang
FUZZ_FLAGS = -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	-fno-sanitize-coverage=stack-depth
FUZZED = $(FUZZ_TARGETS) driver/core/job.c util/directive-scan.c \
	$(filter testbench/vector/%.c testbench/protocol/fault-notation.c testbench/commands/capture/captured.c \
		testbench/commands/capture/candidate.c testbench/finding/journal-read.c testbench/finding/finding-record.c \
		testbench/finding/suppressions.c testbench/finding/symbols.c \
		testbench/vector/edit/yaml-file.c testbench/vector/edit/yaml-edit.c \
		testbench/commands/verify/schedule/schedule-file.c testbench/commands/verify/schedule/schedule-instrument.c, \
		$(libtestbench_a_SOURCES))
FUZZED_OBJECTS = $(patsubst %.c,fuzzed/%.o,$(FUZZED))

fuzzed/%.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) $(DEFS) -I. $(AM_CPPFLAGS) '-DMIB=((size_t)512)' -std=gnu11 \
		$(FUZZ_FLAGS) -MMD -MP -c -o $@ $<
-include $(wildcard $(FUZZED_OBJECTS:.o=.d))

fuzzed/fuzzer: $(FUZZED_OBJECTS) libtestbench.a libhost.a libutil.a libclrig-core.la
	$(AM_V_CCLD)$(LIBTOOL) --quiet --tag=CC --mode=link $(FUZZ_CC) $(FUZZ_FLAGS) -pthread \
		-o $@ $(FUZZED_OBJECTS) $(RIG_LIBS)

mostlyclean-local: clean-fuzzed
clean-fuzzed:
	rm -rf fuzzed
.PHONY: clean-fuzzed

check_PROGRAMS += tests/programs/simulated/cases
tests_programs_simulated_cases_SOURCES = \
	tests/programs/simulated/correct.c \
	tests/programs/simulated/defective.c \
	tests/programs/simulated/setup.c tests/programs/simulated/setup.h
tests_programs_simulated_cases_CFLAGS = $(LAYER_CFLAGS) -g -fno-optimize-sibling-calls
tests_programs_simulated_cases_LDADD = $(OPENCL_LIBS)
