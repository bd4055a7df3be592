libtestbench_a_SOURCES += \
	testbench/report/baseline.c \
	testbench/report/code-coverage.c \
	testbench/report/describe.c testbench/report/describe.h \
	testbench/report/excerpt.c \
	testbench/report/finish.c \
	testbench/report/status-line.c testbench/report/status-line.h \
	testbench/report/html.c \
	testbench/report/internal.h \
	testbench/report/json-writer.c \
	testbench/report/junit.c \
	testbench/report/merge/figures.c testbench/report/merge/figures.h \
	testbench/report/merge/merge.c testbench/report/merge/merge.h \
	testbench/report/merge/shard-set.c testbench/report/merge/shard-set.h \
	testbench/report/merge/verb-rules.c testbench/report/merge/verb-rules.h \
	testbench/report/mutation-score.c testbench/report/mutation-score.h \
	testbench/report/print.c testbench/report/print.h \
	testbench/report/report.c testbench/report/report.h \
	testbench/report/report-file.c testbench/report/report-file.h \
	testbench/report/report-load.c testbench/report/report-load.h \
	testbench/report/sarif.c \
	testbench/report/shard.c testbench/report/shard.h \
	testbench/report/tap.c \
	testbench/report/terminal.c \
	testbench/report/trace-writer.c
