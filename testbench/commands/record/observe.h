/* The supervisor's side of record_task, which runs a vector until it is sure what comes out. */
#ifndef RECORD_OBSERVE_H
#define RECORD_OBSERVE_H

#include "testbench/commands/record/record.h"
#include "testbench/model/recording.h"
#include "testbench/worker/task.h"

extern const struct task record_task;

/* The task's. */
struct observe_options {
	struct record_options record;
	const char *scratch; /* the folder where workers leave their recordings */
};

/*
 * Takes what a worker left for @p vector, whose result is number @p index in the report.
 * @return whether there is a recording; if not, the result says why.
 */
bool observe_collect(const char *scratch, const struct vector *vector, struct result *result,
		     size_t index, struct recording *recording);

#endif
