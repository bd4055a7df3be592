# One Makefile builds everything; each folder lists its own files in a Makefile.inc.
ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr
AM_MAKEFLAGS = --no-print-directory

AM_CPPFLAGS = -I$(top_srcdir) $(OPENCL_CFLAGS) $(TESTBENCH_CFLAGS) $(CHECK_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden $(WARNING_CFLAGS) $(SANITIZER_CFLAGS)
AM_LDFLAGS = -pthread $(SANITIZER_CFLAGS)

bin_PROGRAMS =
check_PROGRAMS =
check_LIBRARIES =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =
noinst_LIBRARIES = libutil.a libhost.a libtestbench.a
pkginclude_HEADERS =
pkgconfig_DATA =
nobase_dist_pkgdata_DATA =
dist_doc_DATA = README.md CHANGELOG.md
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES = source-tree
EXTRA_DIST = bootstrap .clang-format .clang-tidy docs
CLI_TESTS =
SUITES =

libhost_a_SOURCES =
libtestbench_a_SOURCES =
clrig_SOURCES =
liblayer_core_la_SOURCES =
clrig_layer_la_SOURCES =
clrig_races_la_SOURCES =

# Everything that the clrig program and the tests link, from the top layer down.
RIG_LIBS = libtestbench.a libhost.a libsim.la libutil.a libclrig-core.la $(TESTBENCH_LIBS) $(OPENCL_LIBS) -ldl -lm

# A recipe: the source tree's $$files, end to end, as the elements of a C array.
EMBED_FILES = $(MKDIR_P) $(@D) && (cd $(srcdir) && od -An -v -to1 $$files) >$@.tmp && \
	$(SED) "s/[0-7][0-7]*/'\\\\&',/g" $@.tmp >$@ && rm $@.tmp

include testbench/commands/Makefile.inc
include util/Makefile.inc
include driver/Makefile.inc
include firmware/Makefile.inc
include host/Makefile.inc
include testbench/commands/bench/Makefile.inc
include testbench/commands/capture/Makefile.inc
include testbench/commands/common/Makefile.inc
include testbench/commands/devices/Makefile.inc
include testbench/commands/init/Makefile.inc
include testbench/commands/monitor/Makefile.inc
include testbench/commands/mutate/Makefile.inc
include testbench/commands/record/Makefile.inc
include testbench/commands/replay/Makefile.inc
include testbench/commands/report/Makefile.inc
include testbench/commands/show/Makefile.inc
include testbench/commands/stress/Makefile.inc
include testbench/commands/verify/Makefile.inc
include testbench/coverage/Makefile.inc
include testbench/finding/Makefile.inc
include testbench/layer/Makefile.inc
include testbench/layer/checks/Makefile.inc
include testbench/layer/core/Makefile.inc
include testbench/layer/inject/Makefile.inc
include testbench/layer/memory/Makefile.inc
include testbench/layer/record/Makefile.inc
include testbench/layer/simulate/Makefile.inc
include testbench/layer/sync/Makefile.inc
include testbench/model/Makefile.inc
include testbench/protocol/Makefile.inc
include testbench/report/Makefile.inc
include testbench/report/page/Makefile.inc
include testbench/scoreboard/Makefile.inc
include testbench/sim/Makefile.inc
include testbench/supervisor/Makefile.inc
include testbench/vector/Makefile.inc
include testbench/worker/Makefile.inc
include tests/Makefile.inc
include tests/cli/Makefile.inc
include tests/unit/Makefile.inc
include examples/Makefile.inc
include packaging/Makefile.inc
include vectors/Makefile.inc
