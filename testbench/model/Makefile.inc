libtestbench_a_SOURCES += \
	testbench/model/c-model.c testbench/model/c-model.h \
	testbench/model/file-model.c testbench/model/file-model.h \
	testbench/model/model.c testbench/model/model.h \
	testbench/model/model-command.c testbench/model/model-command.h \
	testbench/model/model-process.c testbench/model/model-process.h \
	testbench/model/outputs.c testbench/model/outputs.h \
	testbench/model/recording.c testbench/model/recording.h \
	testbench/model/reply.c testbench/model/reply.h \
	testbench/model/request.c testbench/model/request.h

nobase_dist_pkgdata_DATA += testbench/model/rerun-script.py
