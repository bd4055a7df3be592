# The runtime is part of the layer, and is built as that is.
noinst_LTLIBRARIES += libsim.la
libsim_la_CFLAGS = $(LAYER_CFLAGS)
libsim_la_LDFLAGS =
libsim_la_LIBADD = -ldl
clrig_layer_la_LIBADD += libsim.la

libsim_la_SOURCES = \
	testbench/sim/runtime/abi.h \
	testbench/sim/runtime/sim.h

libsim_la_SOURCES += \
	testbench/sim/runtime/build.c testbench/sim/runtime/build.h

# The compiler is installed beside the layer, which finds it there.
simcompilerdir = $(pkglibdir)
simcompiler_PROGRAMS =
if HAVE_LLVM
simcompiler_PROGRAMS += clrig-sim-compiler
endif
clrig_sim_compiler_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
clrig_sim_compiler_CFLAGS = $(LAYER_CFLAGS)
clrig_sim_compiler_LDFLAGS = -pthread
clrig_sim_compiler_LDADD = $(LLVM_LIBS)

clrig_sim_compiler_SOURCES = \
	testbench/sim/compiler/instrument.h

clrig_sim_compiler_SOURCES += \
	testbench/sim/compiler/main.c \
	util/alloc.c util/text.c

EXTRA_DIST += testbench/sim/find-llvm
