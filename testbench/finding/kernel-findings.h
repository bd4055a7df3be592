/* What the simulator finds in a vector's kernels, and the symptoms that come of it. */
#ifndef FINDING_KERNEL_FINDINGS_H
#define FINDING_KERNEL_FINDINGS_H

#include "testbench/finding/finding.h"

/* Whether it is a defect at a line of a kernel, of either severity. A hang at its loop is one. */
bool finding_is_in_kernel(const struct finding *finding);

/* The first error in a kernel, or NULL. */
struct finding *findings_find_proven(const struct findings *findings);

/*
 * For the findings of one vector. Errors in its kernels come first. Those of one kind in one
 * function are shown as one, and the symptoms go under the first.
 */
void findings_group_under_kernel(struct findings *findings);

#endif
