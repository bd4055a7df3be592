libtestbench_a_SOURCES += \
	testbench/scoreboard/box-tree.c testbench/scoreboard/box-tree.h \
	testbench/scoreboard/check-output.c testbench/scoreboard/check-output.h \
	testbench/scoreboard/check-status.c testbench/scoreboard/check-status.h \
	testbench/scoreboard/compare.c testbench/scoreboard/compare.h \
	testbench/scoreboard/element.c testbench/scoreboard/element.h \
	testbench/scoreboard/vector-finding.c testbench/scoreboard/vector-finding.h \
	testbench/scoreboard/fast-compare.c testbench/scoreboard/fast-compare.h \
	testbench/scoreboard/outcome.c testbench/scoreboard/outcome.h \
	testbench/scoreboard/pairing.c testbench/scoreboard/pairing.h \
	testbench/scoreboard/picture.c testbench/scoreboard/picture.h \
	testbench/scoreboard/review.c testbench/scoreboard/review.h \
	testbench/scoreboard/score.c testbench/scoreboard/score.h \
	testbench/scoreboard/unordered.c testbench/scoreboard/unordered.h \
	testbench/scoreboard/unwritten.c testbench/scoreboard/unwritten.h \
	testbench/scoreboard/value.c testbench/scoreboard/value.h
