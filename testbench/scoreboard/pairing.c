/*
 * Taking the first point that fits is not enough, since it may be the only one that fits another
 * box. So this is the push-relabel method: each point has a label, which never exceeds the number
 * of pairs that must move along by one to get from it to a free point. A box takes its point with
 * the least label, and the box that had that point goes on likewise. From time to time a search
 * from the free points makes the labels exact, and shows which boxes can never be paired.
 *
 * Which point fits which box is never listed, since there may be count squared such pairs. Trees
 * answer that, so each move and each step of a search takes about log(count).
 */
#include "config.h"

#include "testbench/scoreboard/pairing.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

struct solver {
	struct pairing *pairing;
	double *scales;
	struct box_tree *points; /* keyed by their labels */
	struct box_tree *boxes;	 /* for the search */
	uint32_t *floors;	 /* for each box, a label that none of its points is below */
	uint32_t *waiting;	 /* the unpaired boxes that may still get a point */
	size_t n_waiting, n_unpaired;
};

/* The boxes' mean width in each dimension. */
static double *measure_scales(const struct pairing *pairing)
{
	double *scales = xcalloc(pairing->dimensions, sizeof(*scales));

	for (size_t i = 0; i < pairing->count * pairing->dimensions; i++) {
		const struct interval *side = &pairing->boxes[i];

		scales[i % pairing->dimensions] +=
			(side->low < side->high ? side->high - side->low + 1.0 : 1) /
			(double)pairing->count;
	}
	return scales;
}

/* Gives @p box its point with the least label. @return the box that lost it, or UNPAIRED */
static uint32_t push(struct solver *solver, uint32_t box)
{
	struct pairing *pairing = solver->pairing;
	uint32_t point = box_tree_find_least(
		solver->points, &pairing->boxes[box * pairing->dimensions], solver->floors[box]);

	if (point == BOX_NONE)
		return UNPAIRED;

	uint32_t label = box_tree_get_key(solver->points, point), loser = pairing->box_of[point];

	solver->floors[box] = label;
	box_tree_set_key(solver->points, point, label + 1);
	pairing->point_of[box] = point;
	pairing->box_of[point] = box;
	if (loser == UNPAIRED)
		solver->n_unpaired--;
	else
		pairing->point_of[loser] = UNPAIRED;
	return loser;
}

/* @return how many boxes moved */
static size_t push_all_waiting(struct solver *solver)
{
	size_t count = solver->n_waiting;

	solver->n_waiting = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t loser = push(solver, solver->waiting[i]);

		if (loser != UNPAIRED)
			solver->waiting[solver->n_waiting++] = loser;
	}
	return count;
}

/* Breadth first from the free points. One that is not reached gets BOX_NONE, which hides it. */
static void relabel(struct solver *solver)
{
	const struct pairing *pairing = solver->pairing;
	uint32_t *labels = xcalloc(pairing->count, sizeof(*labels));
	uint32_t *queue = xcalloc(pairing->count, sizeof(*queue));
	uint32_t *reached = xcalloc(pairing->count, sizeof(*reached));
	const uint32_t *order = box_tree_get_order(solver->points);
	size_t n_queued = 0;

	box_tree_set_keys(solver->boxes, labels);
	for (size_t i = 0; i < pairing->count; i++) {
		if (pairing->box_of[order[i]] == UNPAIRED)
			queue[n_queued++] = order[i];
		else
			labels[order[i]] = BOX_NONE;
	}
	solver->n_waiting = 0;
	for (size_t i = 0; i < n_queued; i++) {
		size_t count = box_tree_take(
			solver->boxes, &pairing->points[queue[i] * pairing->dimensions], reached);

		for (size_t k = 0; k < count; k++) {
			uint32_t box = reached[k], point = pairing->point_of[box];

			solver->floors[box] = labels[queue[i]];
			if (point == UNPAIRED) {
				solver->waiting[solver->n_waiting++] = box;
			} else {
				labels[point] = labels[queue[i]] + 1;
				queue[n_queued++] = point;
			}
		}
	}
	box_tree_set_keys(solver->points, labels);
	free(reached);
	free(queue);
	free(labels);
}

static uint32_t *new_partners(size_t count)
{
	return memset(xcalloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

size_t pairing_solve(struct pairing *pairing)
{
	size_t count = pairing->count;
	struct solver solver = {.pairing = pairing,
				.scales = measure_scales(pairing),
				.floors = xcalloc(count, sizeof(uint32_t)),
				.n_waiting = count,
				.n_unpaired = count};

	pairing->point_of = new_partners(count);
	pairing->box_of = new_partners(count);
	solver.points = box_tree_new(pairing->points, count, pairing->dimensions, solver.scales);
	solver.boxes = box_tree_new(pairing->boxes, count, pairing->dimensions, solver.scales);
	solver.waiting = xmemdup(box_tree_get_order(solver.boxes), count * sizeof(uint32_t));
	while (solver.n_waiting) {
		/* A search costs about as much as this many moves. */
		for (size_t moves = 0; solver.n_waiting && moves <= count / 2;)
			moves += push_all_waiting(&solver);
		if (solver.n_waiting)
			relabel(&solver);
	}
	box_tree_free(solver.boxes);
	box_tree_free(solver.points);
	free(solver.waiting);
	free(solver.floors);
	free(solver.scales);
	return solver.n_unpaired;
}

void pairing_clear(struct pairing *pairing)
{
	free(pairing->point_of);
	free(pairing->box_of);
}
