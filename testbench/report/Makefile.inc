libtestbench_a_SOURCES += \
	testbench/report/account.c \
	testbench/report/excerpt.c \
	testbench/report/file.c testbench/report/file.h \
	testbench/report/finish.c \
	testbench/report/html.c \
	testbench/report/internal.h \
	testbench/report/json.c \
	testbench/report/junit.c \
	testbench/report/load.c testbench/report/load.h \
	testbench/report/merge/figures.c testbench/report/merge/figures.h \
	testbench/report/merge/merge.c testbench/report/merge/merge.h \
	testbench/report/merge/muster.c testbench/report/merge/muster.h \
	testbench/report/merge/verbs.c testbench/report/merge/verbs.h \
	testbench/report/print.c testbench/report/print.h \
	testbench/report/report.c testbench/report/report.h \
	testbench/report/shard.c testbench/report/shard.h \
	testbench/report/tap.c \
	testbench/report/terminal.c \
	testbench/report/trace.c

SUITES += testbench/tests/test-report
CLI_TESTS += testbench/tests/reports.test testbench/tests/shards.test
