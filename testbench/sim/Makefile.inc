# The runtime is part of the layer, and is built as that is.
noinst_LTLIBRARIES += libsim.la
libsim_la_CFLAGS = $(LAYER_CFLAGS)
libsim_la_LDFLAGS =
libsim_la_LIBADD = -ldl
clrig_layer_la_LIBADD += libsim.la

libsim_la_SOURCES = \
	testbench/sim/runtime/abi.h \
	testbench/sim/runtime/access.c testbench/sim/runtime/access.h \
	testbench/sim/runtime/async-copy.c testbench/sim/runtime/async-copy.h \
	testbench/sim/runtime/atomic-operation.h \
	testbench/sim/runtime/footprint.c testbench/sim/runtime/footprint.h \
	testbench/sim/runtime/binding.c testbench/sim/runtime/binding.h \
	testbench/sim/runtime/builtin-call.c testbench/sim/runtime/builtin-call.h \
	testbench/sim/runtime/builtin-collective.c \
	testbench/sim/runtime/builtin-image.c \
	testbench/sim/runtime/builtin-printf.c \
	testbench/sim/runtime/builtin.h \
	testbench/sim/runtime/builtins.def \
	testbench/sim/runtime/dispatch.c testbench/sim/runtime/dispatch.h \
	testbench/sim/runtime/event.c testbench/sim/runtime/event.h \
	testbench/sim/runtime/explain.c testbench/sim/runtime/explain.h \
	testbench/sim/runtime/fiber.c testbench/sim/runtime/fiber.h \
	testbench/sim/runtime/group.c testbench/sim/runtime/group.h \
	testbench/sim/runtime/kernel.c testbench/sim/runtime/kernel.h \
	testbench/sim/runtime/launch.c \
	testbench/sim/runtime/memory.c testbench/sim/runtime/memory.h \
	testbench/sim/runtime/number.c testbench/sim/runtime/number.h \
	testbench/sim/runtime/pages.c testbench/sim/runtime/pages.h \
	testbench/sim/runtime/pixel.c testbench/sim/runtime/pixel.h \
	testbench/sim/runtime/race.c testbench/sim/runtime/race.h \
	testbench/sim/runtime/run.h \
	testbench/sim/runtime/sync.c testbench/sim/runtime/sync.h \
	testbench/sim/runtime/sim.h

libsim_la_SOURCES += \
	testbench/sim/runtime/build.c testbench/sim/runtime/build.h \
	testbench/sim/runtime/build-cache.c testbench/sim/runtime/build-cache.h \
	testbench/sim/runtime/build-options.c testbench/sim/runtime/build-options.h \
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
	testbench/sim/compiler/check-arithmetic.c testbench/sim/compiler/check-arithmetic.h \
	testbench/sim/compiler/check-calls.c testbench/sim/compiler/check-calls.h \
	testbench/sim/compiler/check-memory.c testbench/sim/compiler/check-memory.h \
	testbench/sim/compiler/code-map.c testbench/sim/compiler/code-map.h \
	testbench/sim/compiler/counters.c testbench/sim/compiler/counters.h \
	testbench/sim/compiler/entry.c testbench/sim/compiler/entry.h \
	testbench/sim/compiler/instrument.c \
	testbench/sim/compiler/ir.c testbench/sim/compiler/ir.h \
	testbench/sim/compiler/loops.c testbench/sim/compiler/loops.h \
	testbench/sim/compiler/lower-accesses.c \
	testbench/sim/compiler/lower-builtins.c \
	testbench/sim/compiler/lower.h \
	testbench/sim/compiler/mutation/describe-mutant.c \
	testbench/sim/compiler/mutation/describe-mutant.h \
	testbench/sim/compiler/mutation/find-mutants.c \
	testbench/sim/compiler/mutation/insert-mutants.c \
	testbench/sim/compiler/mutation/min-max.c \
	testbench/sim/compiler/mutation/mutant.h \
	testbench/sim/compiler/mutation/tokens.c testbench/sim/compiler/mutation/tokens.h \
	testbench/sim/compiler/provenance.c testbench/sim/compiler/provenance.h \
	testbench/sim/compiler/runtime-calls.c testbench/sim/compiler/runtime-calls.h \
	testbench/sim/compiler/shadow.c testbench/sim/compiler/shadow.h \
	testbench/sim/compiler/signature.c testbench/sim/compiler/signature.h \
	testbench/sim/compiler/tables.c testbench/sim/compiler/tables.h \
	testbench/sim/compiler/instrument.h

clrig_sim_compiler_SOURCES += \
	testbench/sim/compiler/back-end.c testbench/sim/compiler/back-end.h \
	testbench/sim/compiler/debug-info.c testbench/sim/compiler/debug-info.h \
	testbench/sim/compiler/describe.c testbench/sim/compiler/describe.h \
	testbench/sim/compiler/describe-types.c testbench/sim/compiler/describe-types.h \
	testbench/sim/compiler/front-end.c testbench/sim/compiler/front-end.h \
	testbench/sim/compiler/job.c testbench/sim/compiler/job.h \
	testbench/sim/compiler/module.c testbench/sim/compiler/module.h \
	testbench/sim/compiler/pocl-library.c testbench/sim/compiler/pocl-library.h \
	testbench/sim/compiler/server.c testbench/sim/compiler/server.h \
	testbench/sim/compiler/source-lines.c testbench/sim/compiler/source-lines.h \
	testbench/sim/compiler/main.c \
	testbench/sim/runtime/build-options.c testbench/sim/runtime/message.c \
	util/alloc.c util/child.c util/digest.c util/file.c util/interrupt.c util/plain-file.c \
	util/proc.c util/process-info.c util/reaper.c util/text.c

DISTCLEANFILES += llvm-include/llvm llvm-include/llvm-c
EXTRA_DIST += testbench/sim/find-llvm
