#include "config.h"

#include "testbench/commands/show/show-array.h"

#include "testbench/scoreboard/element.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define LINE_WIDTH 88 /* for the cells */
#define MAX_WRAP 16   /* cells in a line of a flat array */
#define MAX_FLAT_LINES 6
#define MAX_EXTENT 32
#define MAX_PLANES 4
#define EDGE 4

/* One direction of a grid. Past its first and last `edge` positions it is left out. */
struct axis {
	size_t extent, edge;
};

struct grid {
	FILE *out;
	int indent;
	const struct array *array;
	const bool *selected;
	struct axis planes, rows, columns;
	int cell_width;
};

static struct axis axis_of(size_t extent, size_t limit, size_t edge, bool full)
{
	return (struct axis){extent, full || extent <= limit ? extent : edge};
}

static bool axis_skips_after(struct axis axis, size_t position)
{
	return position + 1 == axis.edge && axis.extent > 2 * axis.edge;
}

static size_t axis_next(struct axis axis, size_t position)
{
	return axis_skips_after(axis, position) ? axis.extent - axis.edge : position + 1;
}

static char *cell_format(const struct grid *grid, size_t index)
{
	if (grid->selected && !grid->selected[index])
		return xstrdup(".");
	return element_format(grid->array->type, element_at(grid->array, index));
}

static size_t row_start(const struct grid *grid, size_t plane, size_t row)
{
	return (plane * grid->rows.extent + row) * grid->columns.extent;
}

static void widen_for_row(struct grid *grid, size_t start)
{
	for (size_t column = 0;
	     column < grid->columns.extent && start + column < grid->array->count;
	     column = axis_next(grid->columns, column)) {
		char *cell = cell_format(grid, start + column);

		if ((int)strlen(cell) > grid->cell_width)
			grid->cell_width = (int)strlen(cell);
		free(cell);
	}
}

static void measure(struct grid *grid)
{
	for (size_t plane = 0; plane < grid->planes.extent;
	     plane = axis_next(grid->planes, plane)) {
		for (size_t row = 0; row < grid->rows.extent; row = axis_next(grid->rows, row))
			widen_for_row(grid, row_start(grid, plane, row));
	}
}

static size_t cells_in_a_line(const struct grid *grid)
{
	size_t cells = LINE_WIDTH / ((size_t)grid->cell_width + 1);

	return cells ? cells : 1;
}

/* Each row is led by the index of its first element, where there is more than one row. */
static void print_row(const struct grid *grid, size_t start)
{
	const struct array *array = grid->array;

	fprintf(grid->out, "%*s", grid->indent - 1, "");
	if (array->count > grid->columns.extent) {
		char *label = element_name("", array, start);
		char *longest = element_name(
			"", array, row_start(grid, grid->planes.extent - 1, grid->rows.extent - 1));

		fprintf(grid->out, " %-*s ", (int)strlen(longest), label);
		free(longest);
		free(label);
	}
	for (size_t column = 0; column < grid->columns.extent && start + column < array->count;
	     column = axis_next(grid->columns, column)) {
		char *cell = cell_format(grid, start + column);

		fprintf(grid->out, " %*s%s", grid->cell_width, cell,
			axis_skips_after(grid->columns, column) ? " ..." : "");
		free(cell);
	}
	fputc('\n', grid->out);
}

static void print_plane(const struct grid *grid, size_t plane)
{
	if (plane)
		fputc('\n', grid->out);
	for (size_t row = 0; row < grid->rows.extent; row = axis_next(grid->rows, row)) {
		print_row(grid, row_start(grid, plane, row));
		if (axis_skips_after(grid->rows, row))
			fprintf(grid->out, "%*s...\n", grid->indent, "");
	}
	if (axis_skips_after(grid->planes, plane))
		fprintf(grid->out, "\n%*s...\n", grid->indent, "");
}

static void lay_out_shaped(struct grid *grid, bool full)
{
	const struct array *array = grid->array;
	size_t rows = array->shape[array->rank - 2], columns = array->shape[array->rank - 1];

	grid->planes = axis_of(array->count / (rows * columns), MAX_PLANES, 1, full);
	grid->rows = axis_of(rows, MAX_EXTENT, EDGE, full);
	grid->columns = axis_of(columns, MAX_EXTENT, EDGE, full);
	measure(grid);

	size_t cells = cells_in_a_line(grid);

	if (grid->columns.edge == columns)
		grid->columns = axis_of(columns, cells, (cells + 1) / 2, full);
}

/* Wraps at a power of two, so that indices are easy to count along. */
static void lay_out_flat(struct grid *grid, bool full)
{
	size_t count = grid->array->count, wrap = MAX_WRAP;

	grid->planes = axis_of(1, 1, 1, full);
	for (;; wrap /= 2) {
		grid->columns = axis_of(wrap, wrap, wrap, full);
		grid->rows = axis_of((count + wrap - 1) / wrap, MAX_FLAT_LINES, 2, full);
		measure(grid);
		if (wrap <= cells_in_a_line(grid))
			return;
	}
}

static bool is_uniform(const struct array *array)
{
	return memcmp(array->data, element_at(array, 1), array_bytes(array) - array->type->size) ==
	       0;
}

void show_array(FILE *out, int indent, const struct array *array, const bool *selected, bool full)
{
	struct grid grid = {.out = out, .indent = indent, .array = array, .selected = selected};

	if (!array->count)
		return;
	if (!full && !selected && array->count > MAX_WRAP && is_uniform(array)) {
		char *cell = cell_format(&grid, 0);

		fprintf(out, "%*sall %s\n", indent, "", cell);
		free(cell);
		return;
	}
	if (array->rank >= 2)
		lay_out_shaped(&grid, full);
	else
		lay_out_flat(&grid, full);
	for (size_t plane = 0; plane < grid.planes.extent; plane = axis_next(grid.planes, plane))
		print_plane(&grid, plane);
}
