/* The supervisor's side of record_task, which runs a vector until it is sure what comes out. */
#ifndef RECORD_OBSERVE_H
#define RECORD_OBSERVE_H

#include "testbench/commands/record/record.h"
#include "testbench/commands/record/recording.h"
#include "testbench/worker/task.h"

extern const struct task record_task;

/* The task's parameters. Workers leave their recordings in the folder @p scratch. */
json_t *observe_parameters(const struct record_options *options, const char *scratch);

/*
 * Takes what a worker left for @p vector, whose result is number @p index in the report.
 * @return whether there is a recording; if not, the result says why.
 */
bool observe_collect(const char *scratch, const struct vector *vector, struct result *result,
		     size_t index, struct recording *recording);

#endif
