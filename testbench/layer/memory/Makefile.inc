clrig_layer_la_SOURCES += \
	testbench/layer/memory/caller-arrays.c testbench/layer/memory/caller-arrays.h \
	testbench/layer/memory/checksum.c testbench/layer/memory/checksum.h \
	testbench/layer/memory/checksum-wide.c testbench/layer/memory/checksum-wide.h \
	testbench/layer/memory/heap-blocks.c testbench/layer/memory/heap-blocks.h \
	testbench/layer/memory/host-storage.c testbench/layer/memory/host-storage.h \
	testbench/layer/memory/loaded-library.c testbench/layer/memory/loaded-library.h \
	testbench/layer/memory/memory-client.c \
	testbench/layer/memory/page-trap.c testbench/layer/memory/page-trap.h \
	testbench/layer/memory/pending-uses.c testbench/layer/memory/pending-uses.h \
	testbench/layer/memory/stack-frame.c testbench/layer/memory/stack-frame.h
