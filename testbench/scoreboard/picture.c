#include "config.h"

#include "testbench/scoreboard/picture.h"

#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/value.h"
#include "util/digest.h"
#include "util/rng.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_SIDE 128 /* cells */
/* What a process draws: a vector may fail a million times, and a million vectors may fail. */
#define MAX_REPEATS 4
#define MAX_CELLS (1 << 19)
#define N_COUNTERS 4096

enum cell_state {
	CELL_UNCHECKED = '-',
	CELL_RIGHT = '.',
	CELL_WRONG = 'x',
};

struct grid {
	const struct expectation *rules;
	const struct array *expected, *actual;
	size_t rows, columns;
	size_t step[2]; /* the rows and the columns that share a cell */
};

/* The number that stands for a block of elements. */
struct cell {
	enum cell_state state;
	size_t index;
	const struct leaf *leaf;
	long double error;
};

/* @return 0 if the array is no grid. Planes are stacked. */
static size_t find_columns(const struct vector *vector, const struct array *array)
{
	if (array->rank)
		return array->rank > 1 ? array->shape[array->rank - 1] : 0;
	for (size_t i = vector->job ? vector->n_steps : 0; i--;) {
		const struct clrig_step *step = clrig_job_get_step(vector->job, i);
		const size_t *global = step->launch.global;

		if (step->kind == CLRIG_STEP_LAUNCH && step->launch.dimensions == 2 &&
		    global[0] > 1 && global[1] > 1 && global[0] * global[1] == array->count)
			return global[0];
	}
	return 0;
}

static bool may_draw(const struct vector *vector, const struct grid *grid, const char *kind,
		     size_t cells)
{
	static atomic_uint repeats[N_COUNTERS];
	static atomic_size_t drawn;
	uint64_t key = digest_text(digest_text(0, vector->name) + grid->rules->buffer, kind);

	key = rng_derive(rng_derive(key, (uint64_t)grid->rules->line), grid->expected->count);
	return atomic_fetch_add_explicit(&repeats[key % N_COUNTERS], 1, memory_order_relaxed) <
		       MAX_REPEATS &&
	       atomic_fetch_add_explicit(&drawn, cells, memory_order_relaxed) < MAX_CELLS;
}

static void consider(const struct grid *grid, size_t index, struct cell *cell)
{
	const struct type *type = grid->expected->type;

	if (grid->rules->selected && !grid->rules->selected[index])
		return;
	if (cell->state == CELL_UNCHECKED)
		*cell = (struct cell){CELL_RIGHT, index, type->leaves, 0};
	for (const struct leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves; leaf++) {
		const char *expected = element_at(grid->expected, index) + leaf->offset;
		const char *actual = element_at(grid->actual, index) + leaf->offset;

		if (value_matches(leaf->scalar,
				  tolerance_for_leaf(&grid->rules->tolerance, type, leaf), expected,
				  actual))
			continue;

		long double error = fabsl(scalar_get(leaf->scalar, actual) -
					  scalar_get(leaf->scalar, expected));

		if (isnan(error))
			error = INFINITY;
		if (cell->state != CELL_WRONG || error > cell->error)
			*cell = (struct cell){CELL_WRONG, index, leaf, error};
	}
}

/* Its worst number, so that one wrong element in millions still shows. */
static struct cell choose_cell(const struct grid *grid, size_t top, size_t left)
{
	struct cell cell = {CELL_UNCHECKED, top * grid->columns + left,
			    grid->expected->type->leaves, 0};

	for (size_t row = top; row < MIN(top + grid->step[0], grid->rows); row++) {
		for (size_t column = left; column < MIN(left + grid->step[1], grid->columns);
		     column++)
			consider(grid, row * grid->columns + column, &cell);
	}
	return cell;
}

static json_t *spell_values(const struct array *array, const struct cell *cells, size_t count)
{
	char line[MAX_SIDE * (SCALAR_TEXT_SIZE + 1)] = "", *end = line;

	for (size_t i = 0; i < count; i++) {
		if (i)
			*end++ = ' ';
		end += strlen(scalar_format(
			cells[i].leaf->scalar,
			element_at(array, cells[i].index) + cells[i].leaf->offset, end));
	}
	return json_string(line);
}

static void add_row(json_t *picture, const struct grid *grid, size_t top)
{
	struct cell cells[MAX_SIDE];
	char states[MAX_SIDE];
	size_t count = 0;

	for (size_t left = 0; left < grid->columns; left += grid->step[1], count++) {
		cells[count] = choose_cell(grid, top, left);
		states[count] = (char)cells[count].state;
	}
	json_array_append_new(json_object_get(picture, "expected"),
			      spell_values(grid->expected, cells, count));
	json_array_append_new(json_object_get(picture, "actual"),
			      spell_values(grid->actual, cells, count));
	json_array_append_new(json_object_get(picture, "cells"), json_stringn(states, count));
}

void picture_add(struct finding *finding, const struct vector *vector,
		 const struct expectation *rules, const struct array *expected,
		 const struct array *actual)
{
	struct grid grid = {rules, expected, actual, .columns = find_columns(vector, expected)};

	if (!grid.columns || !expected->data || !expected->count ||
	    expected->count != actual->count || rules->record || !expected->type->n_leaves)
		return;
	grid.rows = expected->count / grid.columns;
	grid.step[0] = howmany(grid.rows, MAX_SIDE);
	grid.step[1] = howmany(grid.columns, MAX_SIDE);
	if (!may_draw(vector, &grid, finding->kind,
		      howmany(grid.rows, grid.step[0]) * howmany(grid.columns, grid.step[1])))
		return;

	json_t *picture = must(json_pack("{s:[I, I], s:[I, I], s:[], s:[], s:[]}", "shape",
					 (json_int_t)grid.rows, (json_int_t)grid.columns, "step",
					 (json_int_t)grid.step[0], (json_int_t)grid.step[1],
					 "expected", "actual", "cells"));

	for (size_t top = 0; top < grid.rows; top += grid.step[0])
		add_row(picture, &grid, top);
	finding_attach(finding, "picture", picture);
}
