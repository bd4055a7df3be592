clrig_SOURCES += \
	testbench/commands/report/report-command.c
