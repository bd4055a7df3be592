/* From the layer's data races to findings that name a variable. */
#ifndef RACES_RACE_FINDINGS_H
#define RACES_RACE_FINDINGS_H

#include "testbench/commands/verify/races/variables.h"
#include "testbench/finding/finding.h"

/* Moves the data races out of @p violations, and those that are new into @p races. */
void races_take(struct findings *races, struct findings *violations,
		const struct variables *variables);

#endif
