/* record --workload: a vector from the numbers of a problem, with the C model's answer. */
#ifndef RECORD_FROM_TEXT_H
#define RECORD_FROM_TEXT_H

#include "testbench/report/report.h"

/* Reads standard input and writes a new file at @p path. @p firmware is NULL for clrig's own. */
void record_matmul_from_text(const char *path, const char *firmware, struct report *report);

#endif
