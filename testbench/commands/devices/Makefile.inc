clrig_SOURCES += \
	testbench/commands/devices/devices-command.c
