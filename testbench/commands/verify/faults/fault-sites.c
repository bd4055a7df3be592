#include "config.h"

#include "testbench/commands/verify/faults/fault-sites.h"

#include "testbench/protocol/fault-codes.h"

#include <stdlib.h>

static int compare_order(const void *left, const void *right)
{
	const struct fault_point *a = *(const struct fault_point *const *)left;
	const struct fault_point *b = *(const struct fault_point *const *)right;

	return (a->order > b->order) - (a->order < b->order);
}

static struct point *find(const struct fault_sites *fault_sites, uint64_t id)
{
	for (size_t i = 0; i < fault_sites->count; i++)
		if (fault_sites->points[i].id == id)
			return &fault_sites->points[i];
	return NULL;
}

static struct point make_point(const struct fault_point *row, const struct fault_plan *plan,
			       enum fault_config_traffic traffic)
{
	struct point point = {
		.id = row->id,
		.site = row->site,
		.phase = row->phase,
		.makes_command = row->makes_command,
		.has_status_word = row->has_status_word,
		.first_traffic = traffic,
		.depth = (unsigned int)plan->count,
	};

	/* The control block was within reach of the target's wild writes. */
	snprintf(point.call, sizeof(point.call), "%.*s", FAULT_CALL_SIZE - 1, row->call);
	point.codes = row->codes & fault_codes_of(point.call);
	point.calls[traffic] = row->calls;
	if (plan->count)
		point.prior_fault = plan->faults[plan->count - 1];
	return point;
}

static void enter_row(struct fault_sites *fault_sites, const struct fault_point *row,
		      const struct fault_plan *plan, enum fault_config_traffic traffic)
{
	struct point *known = find(fault_sites, row->id);

	if (known && known->depth <= plan->count) {
		if (!plan->count && !known->calls[traffic])
			known->calls[traffic] = row->calls;
		return;
	}

	/* The shortest way to a point counts, whichever was found first. */
	struct point point = make_point(row, plan, traffic);

	if (point.codes && row->calls)
		*(known ? known : PUSH(fault_sites->points, fault_sites->count)) = point;
}

void fault_sites_enter(struct fault_sites *fault_sites, const struct fault_block *block,
		       enum fault_config_traffic traffic)
{
	const struct fault_point **rows = xcalloc(FAULT_MAX_POINTS, sizeof(*rows));
	size_t count = 0;

	for (size_t i = 0; i < FAULT_MAX_POINTS; i++)
		if (block->points[i].id)
			rows[count++] = &block->points[i];
	qsort(rows, count, sizeof(*rows), compare_order);
	for (size_t i = 0; i < count; i++)
		enter_row(fault_sites, rows[i], &block->plan, traffic);
	fault_sites->overflowed |= block->n_points > FAULT_MAX_POINTS;
	free(rows);
}
