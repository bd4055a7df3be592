/* Makes one finding of what one defect does under many faults. */
#ifndef FAULTS_FAULT_GROUPING_H
#define FAULTS_FAULT_GROUPING_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/protocol/fault-control.h"

/* @p filed is what both remember of a sweep's earlier runs. It starts empty. */
void join_causes(struct findings *filed, const struct fault *fault, struct run_result *run_result);
void join_early_return(struct findings *filed, struct findings *violations);

#endif
