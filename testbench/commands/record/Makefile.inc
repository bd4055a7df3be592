clrig_SOURCES += \
	testbench/commands/record/record-command.c

libtestbench_a_SOURCES += \
	testbench/commands/record/amend.c testbench/commands/record/amend.h \
	testbench/commands/record/atomics.c testbench/commands/record/atomics.h \
	testbench/commands/record/data-files.c \
	testbench/commands/record/document-key.c testbench/commands/record/document-key.h \
	testbench/commands/record/expected-values.c testbench/commands/record/expected-values.h \
	testbench/commands/record/file-users.c testbench/commands/record/file-users.h \
	testbench/commands/record/from-text.c testbench/commands/record/from-text.h \
	testbench/commands/record/observe.c testbench/commands/record/observe.h \
	testbench/commands/record/ownership.c testbench/commands/record/ownership.h \
	testbench/commands/record/record.c testbench/commands/record/record.h \
	testbench/commands/record/revision.c testbench/commands/record/revision.h
