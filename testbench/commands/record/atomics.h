/* Spotting atomics, whose results may depend on the order in which work-items arrive. */
#ifndef RECORD_ATOMICS_H
#define RECORD_ATOMICS_H

#include "testbench/finding/finding.h"
#include "testbench/vector/vector.h"

/* Warns if a kernel that the vector launches reaches an atomic, through any function or macro. */
void atomics_review(const struct vector *vector, struct findings *findings);

#endif
