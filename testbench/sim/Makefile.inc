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
	testbench/sim/runtime/build.c testbench/sim/runtime/build.h \
	testbench/sim/runtime/build-cache.c testbench/sim/runtime/build-cache.h \
	testbench/sim/runtime/build-options.c testbench/sim/runtime/build-options.h \
	testbench/sim/runtime/stand-in.c \
	testbench/sim/runtime/compiler-client.c testbench/sim/runtime/compiler-client.h \
	testbench/sim/runtime/futex-lock.h \
	testbench/sim/runtime/message.c testbench/sim/runtime/message.h

# The compiler is installed beside the layer, which finds it there.
simcompilerdir = $(pkglibdir)
simcompiler_PROGRAMS =
if HAVE_LLVM
simcompiler_PROGRAMS += clrig-sim-compiler
endif
clrig_sim_compiler_CPPFLAGS = $(AM_CPPFLAGS) -isystem llvm-include
clrig_sim_compiler_CFLAGS = $(LAYER_CFLAGS)
clrig_sim_compiler_LDFLAGS = -pthread
clrig_sim_compiler_LDADD = $(LLVM_LIBS) $(JANSSON_LIBS)

clrig_sim_compiler_SOURCES = \
	testbench/sim/compiler/instrument.h

clrig_sim_compiler_SOURCES += \
	testbench/sim/compiler/back-end.c testbench/sim/compiler/back-end.h \
	testbench/sim/compiler/describe.c testbench/sim/compiler/describe.h \
	testbench/sim/compiler/describe-types.c testbench/sim/compiler/describe-types.h \
	testbench/sim/compiler/front-end.c testbench/sim/compiler/front-end.h \
	testbench/sim/compiler/job.c testbench/sim/compiler/job.h \
	testbench/sim/compiler/module.c testbench/sim/compiler/module.h \
	testbench/sim/compiler/pocl-library.c testbench/sim/compiler/pocl-library.h \
	testbench/sim/compiler/server.c testbench/sim/compiler/server.h \
	testbench/sim/compiler/source-lines.c testbench/sim/compiler/source-lines.h \
	testbench/sim/compiler/main.c \
	testbench/sim/compiler/stand-in.c \
	testbench/sim/runtime/build-options.c testbench/sim/runtime/message.c \
	util/alloc.c util/child.c util/digest.c util/file.c util/interrupt.c util/plain-file.c \
	util/process-info.c util/reaper.c util/text.c

DISTCLEANFILES += llvm-include/llvm llvm-include/llvm-c
EXTRA_DIST += testbench/sim/find-llvm
