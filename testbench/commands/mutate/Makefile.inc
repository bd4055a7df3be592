clrig_SOURCES += \
	testbench/commands/mutate/mutant-report.c testbench/commands/mutate/mutant-report.h \
	testbench/commands/mutate/mutant-runner.c testbench/commands/mutate/mutant-runner.h \
	testbench/commands/mutate/mutant-service.c testbench/commands/mutate/mutant-service.h \
	testbench/commands/mutate/mutant-set.c testbench/commands/mutate/mutant-set.h \
	testbench/commands/mutate/mutate-benchmark.c testbench/commands/mutate/mutate-benchmark.h \
	testbench/commands/mutate/mutate-command.c \
	testbench/commands/mutate/survey-task.c testbench/commands/mutate/survey-task.h
