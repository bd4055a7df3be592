/* From the layer's data races to findings that name a variable. */
#ifndef RACES_RACE_FINDINGS_H
#define RACES_RACE_FINDINGS_H

#include "testbench/commands/verify/races/variables.h"
#include "testbench/finding/finding.h"

/* Starts a line of a race's detail, on another pair of lines: first the one that writes. */
#define RACE_MENTION FINDING_EFFECT "a race between "

/*
 * Moves the data races out of @p violations. @p races keeps one for each static or kind of block.
 * With no @p variables they get no names.
 */
void races_take(struct findings *races, struct findings *violations,
		const struct variables *variables);

#endif
