# The layer is loaded into other people's programs, so it is built without the sanitizers and
# stays loaded once it is in. Calls with arguments of one layout are read through each other's.
LAYER_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -fno-strict-aliasing $(WARNING_CFLAGS)
LAYER_LDFLAGS = -module -avoid-version -pthread -Wl,-z,nodelete -Wl,-z,defs \
	-Wl,--version-script=$(top_srcdir)/testbench/layer/layer.sym
EXTRA_DIST += testbench/layer/layer.sym

noinst_LTLIBRARIES += liblayer-core.la
liblayer_core_la_CFLAGS = $(LAYER_CFLAGS)
liblayer_core_la_LDFLAGS =
liblayer_core_la_LIBADD = -ldl
liblayer_core_la_SOURCES = \
	testbench/layer/call.c testbench/layer/call.h \
	testbench/layer/callback.c testbench/layer/callback.h \
	testbench/layer/calls.def \
	testbench/layer/client.h \
	testbench/layer/command.c testbench/layer/command.h \
	testbench/layer/contents.c \
	testbench/layer/core.h \
	testbench/layer/each.h \
	testbench/layer/engine-calls.c \
	testbench/layer/engine-core.h \
	testbench/layer/engine.c testbench/layer/engine.h \
	testbench/layer/entry.c \
	testbench/layer/footprint-kernel.c \
	testbench/layer/footprint.c testbench/layer/footprint.h \
	testbench/layer/held.c \
	testbench/layer/journal-format.h \
	testbench/layer/journal.c testbench/layer/journal.h \
	testbench/layer/kernel.c testbench/layer/kernel.h \
	testbench/layer/layer.c testbench/layer/layer.h \
	testbench/layer/mem.c testbench/layer/mem.h \
	testbench/layer/object.c testbench/layer/object.h \
	testbench/layer/params.c \
	testbench/layer/passthrough.c \
	testbench/layer/process.c \
	testbench/layer/program.c testbench/layer/program.h \
	testbench/layer/route.c \
	testbench/layer/span.c testbench/layer/span.h \
	testbench/layer/stack.c testbench/layer/stack.h \
	testbench/layer/submit.c \
	testbench/layer/thunk.c testbench/layer/thunk.h \
	testbench/layer/track.c \
	testbench/layer/unknown.c testbench/layer/unknown.h \
	testbench/layer/unwind.c testbench/layer/unwind.h \
	testbench/layer/validate.c \
	testbench/layer/wrappers.c \
	util/digest.c

# Clients add their files to clrig_layer_la_SOURCES.
pkglib_LTLIBRARIES += clrig-layer.la
clrig_layer_la_SOURCES =
clrig_layer_la_CFLAGS = $(LAYER_CFLAGS)
clrig_layer_la_LDFLAGS = $(LAYER_LDFLAGS)
clrig_layer_la_LIBADD = liblayer-core.la
EXTRA_clrig_layer_la_DEPENDENCIES = testbench/layer/layer.sym

include testbench/layer/capture/Makefile.inc
include testbench/layer/devices/Makefile.inc
include testbench/layer/faults/Makefile.inc
include testbench/layer/host-memory/Makefile.inc
include testbench/layer/hostile/Makefile.inc
include testbench/layer/monitor/Makefile.inc
include testbench/layer/shim/Makefile.inc
include testbench/layer/races/Makefile.inc
include testbench/layer/rebuild/Makefile.inc
include testbench/layer/schedule/Makefile.inc
include testbench/layer/timeline/Makefile.inc
include testbench/layer/witness/Makefile.inc
include testbench/trace/Makefile.inc
include testbench/tests/extensions/Makefile.inc
include testbench/tests/layer/Makefile.inc
