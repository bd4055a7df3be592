/* The layer's faults, as an instrument. */
#ifndef FAULTS_FAULT_INSTRUMENT_H
#define FAULTS_FAULT_INSTRUMENT_H

#include "testbench/commands/verify/instrument.h"
#include "testbench/protocol/fault-control.h"

/* Its notes. A program has them in a file, and fills in only the sheet. */
struct fault_notes {
	struct fault_block sheet;
	/* For each step, the sheet's firings as it began and as it ended. */
	struct fault_span {
		uint64_t before, after;
	} steps[SCENARIO_MAX_STEPS];
};

extern const struct instrument faults_instrument;

/*
 * Arms @p plan in a library's scenario. @p instruments is the scenario's object, and what this
 * adds to it is plain data that may be stored.
 */
void faults_enlist(json_t *instruments, const struct fault_plan *plan);

/* The same for a program. @p path is a file that holds zeroed notes, with the plan filled in. */
void faults_enlist_file(json_t *instruments, const char *path);

#endif
