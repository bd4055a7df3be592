clrig_SOURCES += \
	testbench/commands/common/benchmark.c testbench/commands/common/benchmark.h \
	testbench/commands/common/option-table.c testbench/commands/common/option-table.h \
	testbench/commands/common/options.c testbench/commands/common/options.h \
	testbench/commands/common/shard-identity.c testbench/commands/common/shard-identity.h
