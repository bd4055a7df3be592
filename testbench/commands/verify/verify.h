/* `clrig verify`: puts a target through the stages. */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include "testbench/commands/verify/verify-options.h"
#include "testbench/report/report.h"

/* The name of stage @p index, or NULL past the last. */
const char *verify_get_stage_name(size_t index);

/* Of --budget, less the time for the reports. INFINITY without one. */
double verify_get_seconds_left(const struct verify_options *options);

/* Adds a result for each stage that is asked for. */
void verify_run(const struct verify_options *options, struct report *report);

#endif
