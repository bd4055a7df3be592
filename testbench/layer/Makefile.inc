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
# Clients add their files to clrig_layer_la_SOURCES.
pkglib_LTLIBRARIES += clrig-layer.la
clrig_layer_la_CFLAGS = $(LAYER_CFLAGS)
clrig_layer_la_LDFLAGS = $(LAYER_LDFLAGS)
clrig_layer_la_LIBADD = liblayer-core.la
EXTRA_clrig_layer_la_DEPENDENCIES = testbench/layer/layer.sym

# Instrumented drivers are linked with this. It finds the layer among the process's symbols.
pkglib_LTLIBRARIES += clrig-races.la
clrig_races_la_CFLAGS = $(LAYER_CFLAGS)
clrig_races_la_LDFLAGS = -module -avoid-version

clrig_layer_la_SOURCES += \
	testbench/protocol/exit-status.c \
	testbench/protocol/fault-codes.c

liblayer_core_la_SOURCES += \
	testbench/protocol/control-block.c \
	testbench/protocol/device-list.c \
	testbench/protocol/rule.c \
	util/digest.c
