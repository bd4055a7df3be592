/* Functional coverage: which kinds of request a run has made. */
#ifndef STRESS_COVERAGE_H
#define STRESS_COVERAGE_H

#include "host/workload.h"
#include "testbench/report/report.h"

#include <stdatomic.h>

/* The first size class is for requests whose size is not known. */
#define COVERAGE_SIZES 7
#define COVERAGE_LOADS 5

enum status_class {
	STATUS_OK,
	STATUS_ERROR,
	STATUS_CLASSES
};

/* It starts zeroed. */
struct coverage {
	_Atomic uint64_t cells[STATUS_CLASSES][COVERAGE_SIZES][COVERAGE_LOADS]; /* passes */
	atomic_bool reachable[STATUS_CLASSES][COVERAGE_SIZES];
};

/* Says what the stimulus can reach. Only that can be a hole. */
void coverage_expect(struct coverage *coverage, enum status_class status, struct size_range range);

/* @p size is 0 if it is not known, and @p in_flight counts the request itself. */
void coverage_record(struct coverage *coverage, enum status_class status, size_t size,
		     unsigned int in_flight);
void coverage_add(struct coverage *total, const struct coverage *part);

struct coverage_row {
	const char *name;
	const struct coverage *coverage;
};

/* Adds the "coverage" section. */
void coverage_report(const struct coverage_row *rows, size_t count, unsigned int threads,
		     struct report *report);

#endif
