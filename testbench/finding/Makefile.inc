libtestbench_a_SOURCES += \
	testbench/finding/demangle.c testbench/finding/demangle.h \
	testbench/finding/finding.c testbench/finding/finding.h \
	testbench/finding/finding-record.c testbench/finding/finding-record.h \
	testbench/finding/finding-set.c testbench/finding/finding-set.h \
	testbench/finding/fingerprint.c testbench/finding/fingerprint.h \
	testbench/finding/grouping.c testbench/finding/grouping.h \
	testbench/finding/journal-read.c testbench/finding/journal-read.h \
	testbench/finding/kernel-sites.c testbench/finding/kernel-sites.h \
	testbench/finding/source-search.c testbench/finding/source-search.h \
	testbench/finding/kernel-findings.c testbench/finding/kernel-findings.h \
	testbench/finding/ownership.c testbench/finding/ownership.h \
	testbench/finding/site.c testbench/finding/site.h \
	testbench/finding/suppressions.c testbench/finding/suppressions.h \
	testbench/finding/symbols.c testbench/finding/symbols.h
