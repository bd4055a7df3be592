/* From a finding's typed fields to the text of its message and detail. */
#ifndef REPORT_DESCRIBE_H
#define REPORT_DESCRIBE_H

#include "testbench/finding/finding.h"

/* Adds the amount, the circumstance, the related findings and the stacks. To be done once. */
void describe_findings(struct findings *findings);

/* Appends the line by which a finding's detail lists @p related. */
void describe_related(char **text, const struct finding *related);

/* Appends the first @p max of the frames that are worth showing, and the user's own, indented. */
void describe_backtrace(char **text, const struct backtrace *backtrace, size_t max);

#endif
