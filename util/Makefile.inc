libutil_a_SOURCES = \
	util/alloc.c util/alloc.h \
	util/child.c util/child.h \
	util/clock.h \
	util/cores.h \
	util/digest.c util/digest.h \
	util/file.c util/file.h \
	util/json.h \
	util/large.c util/large.h \
	util/pocl-cache.c \
	util/proc.c util/proc.h \
	util/opencl-statuses.def \
	util/rng.h \
	util/simd.h \
	util/text.c util/text.h

# These need only libc and never exit. The clrig program gets them with libclrig's code.
LIBC_UTIL = \
	util/build-store.c util/build-store.h \
	util/directive-scan.c util/directive-scan.h \
	util/plain-file.c util/plain-file.h \
	util/source-key.c util/source-key.h
clrig_layer_la_SOURCES += $(LIBC_UTIL) util/proc.c

# For programs that launch kernels from several threads: see util/pocl-cache.c.
REPLACE_POCL_RELEASE = -Wl,--undefined=pocl_release_dlhandle_cache \
	-Wl,--export-dynamic-symbol=pocl_release_dlhandle_cache \
	-Wl,--export-dynamic-symbol=pocl_driver_build_poclbinary

BUILT_SOURCES += install-dirs.h
CLEANFILES += install-dirs.h
install-dirs.h: Makefile
	$(AM_V_GEN)printf '#define INSTALL_%s "%s"\n' PREFIX '$(prefix)' BINDIR '$(bindir)' \
		LIBDIR '$(libdir)' DATADIR '$(datadir)' INCLUDEDIR '$(includedir)' \
		OPENCL_FLAGS '$(OPENCL_CFLAGS) $(OPENCL_LIBS)' >$@

libutil_a_SOURCES += \
	util/install-paths.c util/install-paths.h \
	util/interrupt.c util/interrupt.h \
	util/json-path.c util/json-path.h \
	util/process-info.c util/process-info.h \
	util/reaper.c util/reaper.h
