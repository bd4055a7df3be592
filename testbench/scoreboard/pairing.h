/* Pairing boxes with points that lie in them, as many as can be: a maximum bipartite matching. */
#ifndef SCOREBOARD_PAIRING_H
#define SCOREBOARD_PAIRING_H

#include "testbench/scoreboard/box-tree.h"

#define UNPAIRED BOX_NONE

/* Boxes and points are each numbered from 0 to count - 1. A point is a box without width. */
struct pairing {
	size_t count, dimensions;
	const struct interval *boxes, *points;
	uint32_t *point_of, *box_of; /* out: each one's partner, or UNPAIRED */
};

/* @return how many stay unpaired on each side. Release the result with pairing_clear(). */
size_t pairing_solve(struct pairing *pairing);
void pairing_clear(struct pairing *pairing);

#endif
