clrig_SOURCES += \
	testbench/commands/monitor/monitor-command.c
