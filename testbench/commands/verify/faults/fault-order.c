#include "config.h"

#include "testbench/commands/verify/faults/fault-order.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Beyond this many, further callers of one line come no later. */
#define MAX_REPEATS 4

/*
 * Allocations are what fails in practice, and their clean-up has the most to undo. Lost commands
 * give wrong data. A failed query or set-up mostly ends the run before there is anything to harm.
 */
static const char *const calls_by_harm[] = {
	"clCreate*Buffer*", "clCreateImage*", "*[Aa]lloc*", "clEnqueue*",
	"clSetKernelArg*",  "clWait*",	      "clFinish",   "clBuild*",
	"clCreate*",	    "cl[!G]*",	      "*",
};

static size_t rank_call(const char *call)
{
	size_t rank = 0;

	while (fnmatch(calls_by_harm[rank], call, 0) != 0)
		rank++;
	return rank;
}

/* How many earlier points are the same line, reached from another caller. */
static size_t count_repeats(const struct fault_sites *fault_sites, size_t index)
{
	size_t repeats = 0;

	for (size_t i = 0; i < index && repeats < MAX_REPEATS; i++)
		repeats += fault_sites->points[i].site == fault_sites->points[index].site;
	return repeats;
}

static int compare_trials(const void *left, const void *right)
{
	const struct trial *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

/* Every line gets a fault before any gets its second, or is reached by a second way. */
void trials_sort(struct trials *trials, const struct fault_sites *fault_sites)
{
	size_t rounds[FAULT_KINDS] = {0}, call_rank = 0;

	for (size_t i = 0; i < trials->count; i++) {
		struct trial *trial = &trials->items[i];
		enum fault_kind kind = trial->fault_run.faults[trial->fault_run.count - 1].kind;

		if (!i || trial->point != trial[-1].point) {
			size_t repeats = count_repeats(fault_sites, trial->point);

			for (size_t k = 0; k < FAULT_KINDS; k++)
				rounds[k] = repeats + (k == FAULT_TERMINATE) +
					    2 * (size_t)(k == FAULT_LOSE);
			call_rank = rank_call(fault_sites->points[trial->point].call);
		}
		trial->rank = rounds[kind]++ * ARRAY_SIZE(calls_by_harm) + call_rank;
		trial->position = i;
	}
	if (trials->count)
		qsort(trials->items, trials->count, sizeof(*trials->items), compare_trials);
}
