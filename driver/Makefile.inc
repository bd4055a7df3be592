# The clrig program links this archive, so that it runs from the build tree without a wrapper.
noinst_LTLIBRARIES += libclrig-core.la
libclrig_core_la_SOURCES = $(LIBC_UTIL) \
	driver/core/attempt.c driver/core/attempt.h \
	driver/core/build.c \
	driver/core/cache.c driver/core/cache.h \
	driver/core/catalog.c driver/core/catalog.h \
	driver/core/device.c driver/core/device.h \
	driver/core/drain.h \
	driver/core/guard.c driver/core/guard.h \
	driver/core/heap.h \
	driver/core/include-options.c driver/core/include-options.h \
	driver/core/cache-key.c driver/core/cache-key.h \
	driver/core/job.c driver/core/job.h \
	driver/core/kernel.c driver/core/kernel.h \
	driver/core/launch.c driver/core/launch.h \
	driver/core/log.c driver/core/log.h \
	driver/core/partition.c \
	driver/core/pool.c driver/core/pool.h \
	driver/core/program.c driver/core/program.h \
	driver/core/query.c driver/core/query.h \
	driver/core/run.c driver/core/run.h \
	driver/core/command-queues.c driver/core/command-queues.h \
	driver/core/status.c \
	driver/core/storage.c driver/core/storage.h \
	driver/core/transfer.c driver/core/transfer.h

lib_LTLIBRARIES += libclrig.la
libclrig_la_SOURCES =
libclrig_la_LIBADD = libclrig-core.la $(OPENCL_LIBS)
libclrig_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:1 \
	-Wl,--version-script=$(srcdir)/driver/libclrig.sym
EXTRA_libclrig_la_DEPENDENCIES = driver/libclrig.sym

# It finds libclrig beside itself, wherever the prefix is moved.
lib_LTLIBRARIES += libclrig-driver.la
libclrig_driver_la_SOURCES = \
	driver/three-call/backoff.h \
	driver/three-call/request-batch.c driver/three-call/request-batch.h \
	driver/three-call/block.c driver/three-call/block.h \
	driver/three-call/call.c driver/three-call/call.h \
	driver/three-call/combiner.c driver/three-call/combiner.h \
	driver/three-call/copy-threads.c driver/three-call/copy-threads.h \
	driver/three-call/dispatch.c driver/three-call/dispatch.h \
	driver/three-call/entry-points.c \
	driver/three-call/firmware-program.c driver/three-call/firmware-program.h \
	driver/three-call/lane.c driver/three-call/lane.h \
	driver/three-call/latch.h \
	driver/three-call/arrays-in-use.c driver/three-call/arrays-in-use.h \
	driver/three-call/pinned.c driver/three-call/pinned.h \
	driver/three-call/plain-path.c driver/three-call/plain-path.h \
	driver/three-call/request.h \
	driver/three-call/route.c driver/three-call/route.h \
	driver/three-call/slot-queue.c driver/three-call/slot-queue.h \
	driver/three-call/zero-copy.c driver/three-call/zero-copy.h
libclrig_driver_la_LIBADD = libclrig.la $(OPENCL_LIBS)
libclrig_driver_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 -Wl,-rpath,'$$ORIGIN' \
	-Wl,--version-script=$(srcdir)/driver/libclrig-driver.sym
EXTRA_libclrig_driver_la_DEPENDENCIES = driver/libclrig-driver.sym

# The built-in firmware, as the elements of a C array.
BUILT_SOURCES += driver/firmware-text.inc
CLEANFILES += driver/firmware-text.inc
driver/firmware-text.inc: firmware/firmware.cl
	$(AM_V_GEN)files=firmware/firmware.cl; $(EMBED_FILES)

EXTRA_DIST += driver/libclrig.sym driver/libclrig-driver.sym
pkginclude_HEADERS += driver/clrig.h driver/driver.h
pkgconfig_DATA += driver/clrig.pc driver/clrig-driver.pc

pkginclude_HEADERS += driver/harness.h
