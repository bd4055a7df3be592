/* Holds what came of some faults against the fault model. */
#ifndef FAULTS_FAULT_VERDICT_H
#define FAULTS_FAULT_VERDICT_H

#include "testbench/commands/verify/target.h"

/*
 * Drops the findings that the faults excuse, rewords those that they explain, and adds those that
 * only the model knows of. It changes nothing unless a fault has fired.
 */
void faults_judge(struct run_result *run_result, const struct scenario *scenario,
		  const struct fault_block *block, const struct target *target);

#endif
