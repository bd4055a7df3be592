#include "config.h"

#include "testbench/commands/verify/schedule/conflicts.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool is_step(const struct move *move)
{
	return move->object && move->kind != TASK_COMMAND && !move->is_return;
}

static void add_step(struct focus *focus, const struct move *move)
{
	uint32_t i = 0;

	site_set_add(&focus->sites, move->site);
	while (i < focus->n_weights && focus->weights[i].task != move->task)
		i++;
	if (i == SCHEDULE_MAX_WEIGHTS)
		return;
	focus->n_weights = MAX(focus->n_weights, i + 1);
	focus->weights[i].task = move->task;
	focus->weights[i].steps++;
}

/* The elements of a pool are used at the same sites, and count as one. */
static bool is_known(const struct conflicts *conflicts, const struct focus *focus)
{
	for (uint32_t i = 0; i < conflicts->count; i++)
		if (memcmp(&conflicts->items[i].sites, &focus->sites, sizeof(focus->sites)) == 0)
			return true;
	return false;
}

/* By object, and then in the order of the log. */
static int compare_moves(const void *left, const void *right)
{
	const struct move *a = *(const struct move *const *)left;
	const struct move *b = *(const struct move *const *)right;

	if (a->object != b->object)
		return a->object < b->object ? -1 : 1;
	return (a > b) - (a < b);
}

void conflicts_find(struct conflicts *conflicts, const struct schedule_log *log)
{
	const struct move **steps = xcalloc(log->n_moves + 1, sizeof(*steps));
	size_t count = 0;

	conflicts->count = conflicts->n_threads = 0;
	for (size_t i = 0; i < log->n_moves; i++)
		if (is_step(&log->moves[i]))
			steps[count++] = &log->moves[i];
	qsort(steps, count, sizeof(*steps), compare_moves);
	for (size_t i = 0; i < log->n_moves && conflicts->count < MAX_CONFLICTS; i++) {
		const struct move *first = &log->moves[i];
		const struct move **step =
			bsearch(&first, steps, count, sizeof(*steps), compare_moves);
		struct focus focus = {0};

		if (!step || (step > steps && step[-1]->object == first->object))
			continue;
		for (; *step && (*step)->object == first->object; step++)
			add_step(&focus, *step);
		conflicts->n_threads = MAX(conflicts->n_threads, focus.n_weights);
		if (focus.n_weights > 1 && !is_known(conflicts, &focus))
			conflicts->items[conflicts->count++] = focus;
	}
	free(steps);
}

const struct focus *conflicts_draw(const struct conflicts *conflicts, struct rng *rng)
{
	const struct focus *drawn = conflicts->items;
	uint64_t total = 0;

	for (uint32_t i = 0; i < conflicts->count; i++) {
		total += conflicts->items[i].n_weights;
		if (rng_below(rng, total) < conflicts->items[i].n_weights)
			drawn = &conflicts->items[i];
	}
	return drawn;
}
