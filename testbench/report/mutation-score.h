/* The last word on a report of `mutate`, from its "mutants" section. Shards leave it to the merge.
 */
#ifndef REPORT_MUTATION_SCORE_H
#define REPORT_MUTATION_SCORE_H

#include "testbench/report/report.h"

/* The section that has --min-score, if it was given. */
#define MUTATION_MIN_SCORE "min_score"

/* Adds the terminal's lines, and fails a whole run whose score is too low. */
void mutation_score_conclude(struct report *report);

#endif
