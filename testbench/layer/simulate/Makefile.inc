clrig_layer_la_SOURCES += \
	testbench/layer/simulate/binary-sources.c testbench/layer/simulate/binary-sources.h \
	testbench/layer/simulate/code-coverage.c testbench/layer/simulate/code-coverage.h \
	testbench/layer/simulate/contents.c testbench/layer/simulate/contents.h \
	testbench/layer/simulate/kernel-findings.c testbench/layer/simulate/kernel-findings.h \
	testbench/layer/simulate/mutation.c testbench/layer/simulate/mutation.h \
	testbench/layer/simulate/recipe.c testbench/layer/simulate/recipe.h \
	testbench/layer/simulate/run-launch.c testbench/layer/simulate/run-launch.h \
	testbench/layer/simulate/scope.c testbench/layer/simulate/scope.h \
	testbench/layer/simulate/simulated-program.c testbench/layer/simulate/simulated-program.h \
	testbench/layer/simulate/simulator-client.c \
	testbench/layer/simulate/sub-groups.c testbench/layer/simulate/sub-groups.h \
	testbench/layer/simulate/written-bytes.c testbench/layer/simulate/written-bytes.h
