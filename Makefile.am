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

# Everything that the clrig program and the tests link, from the top layer down.
RIG_LIBS = libtestbench.a libhost.a libutil.a libclrig-core.la $(TESTBENCH_LIBS) $(OPENCL_LIBS) -ldl -lm

# A recipe: the source tree's $$files, end to end, as the elements of a C array.
EMBED_FILES = $(MKDIR_P) $(@D) && (cd $(srcdir) && od -An -v -to1 $$files) >$@.tmp && \
	$(SED) "s/[0-7][0-7]*/'\\\\&',/g" $@.tmp >$@ && rm $@.tmp

include testbench/cli/Makefile.inc
include util/Makefile.inc
include driver/Makefile.inc
include firmware/Makefile.inc
include host/Makefile.inc
include testbench/vector/Makefile.inc
include testbench/vector/formats/Makefile.inc
include testbench/vector/write/Makefile.inc
include testbench/score/Makefile.inc
include testbench/report/Makefile.inc
include testbench/report/page/Makefile.inc
include testbench/timeline/Makefile.inc
include testbench/run/Makefile.inc
include testbench/faults/Makefile.inc
include testbench/init/Makefile.inc
include testbench/play/Makefile.inc
include testbench/stress/Makefile.inc
include testbench/bench/Makefile.inc
include testbench/verify/Makefile.inc
include testbench/layer/Makefile.inc
include testbench/capture/Makefile.inc
include testbench/tests/Makefile.inc
include cluster/Makefile.inc
include vectors/Makefile.inc
include examples/Makefile.inc
include packaging/Makefile.inc
