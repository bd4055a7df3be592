libtestbench_a_SOURCES += \
	testbench/vector/bounds.h \
	testbench/vector/device-info.c testbench/vector/device-info.h \
	testbench/vector/edit/atomic-write.c testbench/vector/edit/atomic-write.h \
	testbench/vector/edit/data-store.c testbench/vector/edit/data-store.h \
	testbench/vector/edit/vector-write.c testbench/vector/edit/vector-write.h \
	testbench/vector/edit/yaml-edit.c testbench/vector/edit/yaml-edit.h \
	testbench/vector/edit/yaml-file.c testbench/vector/edit/yaml-file.h \
	testbench/vector/edit/yaml-values.c testbench/vector/edit/yaml-values.h \
	testbench/vector/find-files.c \
	testbench/vector/image.c testbench/vector/image.h \
	testbench/vector/import/data-file.c testbench/vector/import/data-file.h \
	testbench/vector/import/npy-dtype.c testbench/vector/import/npy-dtype.h \
	testbench/vector/import/npy-read.c \
	testbench/vector/import/npy-write.c \
	testbench/vector/import/npy.h \
	testbench/vector/import/npz-read.c \
	testbench/vector/import/number-text.c testbench/vector/import/number-text.h \
	testbench/vector/import/number-write.c testbench/vector/import/number-write.h \
	testbench/vector/import/intercept.c testbench/vector/import/intercept.h \
	testbench/vector/import/oclgrind-arg.c testbench/vector/import/oclgrind-arg.h \
	testbench/vector/import/oclgrind-sim.c testbench/vector/import/oclgrind-sim.h \
	testbench/vector/import/piglit-arg.c testbench/vector/import/piglit-arg.h \
	testbench/vector/import/piglit-config.c testbench/vector/import/piglit-config.h \
	testbench/vector/import/piglit-script.c testbench/vector/import/piglit-script.h \
	testbench/vector/import/piglit-test.c testbench/vector/import/piglit-test.h \
	testbench/vector/import/piglit.c testbench/vector/import/piglit.h \
	testbench/vector/import/python-literal.c testbench/vector/import/python-literal.h \
	testbench/vector/import/text-table.c testbench/vector/import/text-table.h \
	testbench/vector/keyword.c testbench/vector/keyword.h \
	testbench/vector/load.c testbench/vector/load.h \
	testbench/vector/misspelt.c testbench/vector/misspelt.h \
	testbench/vector/paths.c testbench/vector/paths.h \
	testbench/vector/requires.c testbench/vector/requires.h \
	testbench/vector/scalar.c \
	testbench/vector/source/description.c testbench/vector/source/description.h \
	testbench/vector/source/include-scan.c testbench/vector/source/include-scan.h \
	testbench/vector/spelling.c testbench/vector/spelling.h \
	testbench/vector/text-file.c testbench/vector/text-file.h \
	testbench/vector/type.c testbench/vector/type.h \
	testbench/vector/vector.c testbench/vector/vector.h \
	testbench/vector/yaml/expression.c testbench/vector/yaml/expression.h \
	testbench/vector/yaml/memory-pool.c testbench/vector/yaml/memory-pool.h \
	testbench/vector/yaml/read-array.c \
	testbench/vector/yaml/read-buffers.c \
	testbench/vector/yaml/read-document.c \
	testbench/vector/yaml/read-expect.c \
	testbench/vector/yaml/read-matrix.c \
	testbench/vector/yaml/read-program.c \
	testbench/vector/yaml/read-steps.c \
	testbench/vector/yaml/read-types.c \
	testbench/vector/yaml/read-vary.c \
	testbench/vector/yaml/reader.c testbench/vector/yaml/reader.h \
	testbench/vector/yaml/yaml-node.c testbench/vector/yaml/yaml-node.h \
	testbench/vector/yaml/yaml-parse.c testbench/vector/yaml/yaml-parse.h
