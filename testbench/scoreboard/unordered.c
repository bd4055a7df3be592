/*
 * A record is a row of numbers. Both sides are sorted, which pairs them off unless a tolerance has
 * changed their order. Otherwise each actual record becomes a point, whose coordinates are its
 * ranks: one by all the columns that must be equal, and one by each column that has a tolerance.
 * The records that an expected one accepts fill a box, and pairing.h does the rest.
 */
#include "config.h"

#include "testbench/scoreboard/unordered.h"

#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/pairing.h"
#include "testbench/scoreboard/value.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_LISTED 4
#define MAX_ELEMENTS_SPELT 8

struct column {
	enum scalar scalar;
	size_t offset; /* in a record */
	const struct tolerance *tolerance;
};

struct layout {
	struct column *columns; /* in the order that they are sorted by */
	size_t n_columns;
	size_t n_exact; /* these come first */
};

struct records {
	struct array elements; /* the selected ones */
	size_t record, count;
	const char **sorted;
};

struct sides {
	struct layout layout;
	struct records expected, actual;
};

static void add_columns(struct layout *layout, const struct type *type, size_t record,
			const struct tolerance *tolerance, bool exact)
{
	for (size_t i = 0; i < record * type->n_leaves; i++) {
		const struct leaf *leaf = &type->leaves[i % type->n_leaves];
		struct column column = {leaf->scalar,
					i / type->n_leaves * type->size + leaf->offset,
					tolerance_for_leaf(tolerance, type, leaf)};

		if (tolerance_is_zero(column.tolerance) == exact)
			*PUSH(layout->columns, layout->n_columns) = column;
	}
}

static struct layout layout_of(const struct type *type, size_t record,
			       const struct tolerance *tolerance)
{
	struct layout layout = {0};

	add_columns(&layout, type, record, tolerance, true);
	layout.n_exact = layout.n_columns;
	add_columns(&layout, type, record, tolerance, false);
	return layout;
}

static bool column_matches(const struct column *column, const char *expected, const char *actual)
{
	return value_matches(column->scalar, column->tolerance, expected + column->offset,
			     actual + column->offset);
}

static int order_by(const struct column *columns, size_t count, const char *a, const char *b)
{
	for (const struct column *column = columns; column < columns + count; column++) {
		uint64_t x = value_place(column->scalar, a + column->offset);
		uint64_t y = value_place(column->scalar, b + column->offset);

		if (x != y)
			return x < y ? -1 : 1;
	}
	return 0;
}

static int order_records(const void *first, const void *second, void *context)
{
	const struct layout *layout = context;
	const char *a = *(const char *const *)first, *b = *(const char *const *)second;

	return order_by(layout->columns, layout->n_columns, a, b);
}

static struct array gather(const struct array *array, const bool *selected)
{
	struct array copy = {.type = array->type,
			     .count = elements_count_selected(selected, array->count)};
	char *end = copy.data = xmalloc(array_bytes(&copy));

	for (size_t i = 0; i < array->count; i++) {
		if (!selected || selected[i])
			end = mempcpy(end, element_at(array, i), array->type->size);
	}
	return copy;
}

static struct records records_of(const struct array *array, const bool *selected, size_t record)
{
	struct records records = {.elements = gather(array, selected), .record = record};

	records.count = records.elements.count / record;
	records.sorted = xcalloc(records.count, sizeof(*records.sorted));
	for (size_t i = 0; i < records.count; i++)
		records.sorted[i] = element_at(&records.elements, i * record);
	return records;
}

static void records_sort(struct records *records, struct layout *layout)
{
	qsort_r(records->sorted, records->count, sizeof(*records->sorted), order_records, layout);
}

static void records_clear(struct records *records)
{
	free(records->sorted);
	free(records->elements.data);
}

/* Whether @p actual sorts before (-1), among (0) or after (1) what @p expected accepts. */
static int locate(const struct layout *axis, const char *expected, const char *actual)
{
	if (!axis->n_exact && column_matches(axis->columns, expected, actual))
		return 0;
	return order_by(axis->columns, axis->n_columns, actual, expected);
}

/*
 * The first of @p count sorted records for which locate() gives @p order or more. The search starts
 * at @p near, and takes the logarithm of the way from there.
 */
static size_t find_rank(const struct layout *axis, const char *const *sorted, size_t count,
			const char *expected, int order, size_t near)
{
	size_t low = near, high = near;

	for (size_t step = 1; low > 0 && locate(axis, expected, sorted[low - 1]) >= order;
	     step *= 2) {
		high = low - 1;
		low -= MIN(step, low);
	}
	for (size_t step = 1; high < count && locate(axis, expected, sorted[high]) < order;
	     step *= 2) {
		low = high + 1;
		high += MIN(step, count - high);
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (locate(axis, expected, sorted[middle]) < order)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Records are numbered as they lie in their array. */
static size_t number_of(const struct records *records, const char *record)
{
	return (size_t)(record - element_at(&records->elements, 0)) /
	       (records->record * records->elements.type->size);
}

/* Fills in one dimension of the points and the boxes, which lie @p stride intervals apart. */
static void rank_along(struct sides *sides, struct layout axis, struct interval *points,
		       struct interval *boxes, size_t stride)
{
	const char **actual = sides->actual.sorted, **expected = sides->expected.sorted;
	size_t count = sides->actual.count, first = 0, end = 0;
	uint32_t rank = 0;

	records_sort(&sides->actual, &axis);
	records_sort(&sides->expected, &axis);
	for (size_t i = 0; i < count; i++) {
		if (i && order_by(axis.columns, axis.n_columns, actual[i - 1], actual[i]))
			rank = (uint32_t)i;
		points[number_of(&sides->actual, actual[i]) * stride] =
			(struct interval){rank, rank};
		first = find_rank(&axis, actual, count, expected[i], 0, first);
		end = find_rank(&axis, actual, count, expected[i], 1, end);
		boxes[number_of(&sides->expected, expected[i]) * stride] =
			first < end ? (struct interval){(uint32_t)first, (uint32_t)end - 1}
				    : (struct interval){(uint32_t)first + 1, (uint32_t)first};
	}
}

static size_t pair_off(struct sides *sides, struct pairing *pairing)
{
	const struct layout *layout = &sides->layout;
	size_t count = sides->expected.count, d = 0;
	size_t dimensions = layout->n_columns - layout->n_exact + (layout->n_exact > 0);
	struct interval *points = xcalloc(count, dimensions * sizeof(*points));
	struct interval *boxes = xcalloc(count, dimensions * sizeof(*boxes));

	for (size_t c = 0; c < layout->n_columns; d++) {
		size_t n_exact = c ? 0 : layout->n_exact;
		struct layout axis = {&layout->columns[c], n_exact ? n_exact : 1, n_exact};

		rank_along(sides, axis, points + d, boxes + d, dimensions);
		c += axis.n_columns;
	}
	*pairing = (struct pairing){count, dimensions, .boxes = boxes, .points = points};

	size_t unpaired = pairing_solve(pairing);

	free(boxes);
	free(points);
	return unpaired;
}

static bool match_as_sorted(const struct sides *sides)
{
	for (size_t i = 0; i < sides->expected.count; i++) {
		for (size_t c = 0; c < sides->layout.n_columns; c++) {
			if (!column_matches(&sides->layout.columns[c], sides->expected.sorted[i],
					    sides->actual.sorted[i]))
				return false;
		}
	}
	return true;
}

static char *record_format(const struct records *records, const char *record)
{
	const struct type *type = records->elements.type;
	char *text = NULL;

	for (size_t i = 0; i < records->record && i < MAX_ELEMENTS_SPELT; i++) {
		char *element = element_format(type, record + i * type->size);

		text_append(&text, "%s%s", i ? ", " : "", element);
		free(element);
	}
	if (records->record > 1)
		text_replace(&text, "[%s%s]", text,
			     records->record > MAX_ELEMENTS_SPELT ? ", ..." : "");
	return text;
}

/* Where a gathered record starts in the array that it came from. */
static size_t original_index(const struct records *records, const char *record,
			     const bool *selected)
{
	size_t before =
		(size_t)(record - element_at(&records->elements, 0)) / records->elements.type->size;
	size_t index = 0;

	if (!selected)
		return before;
	while (!selected[index] || before-- > 0)
		index++;
	return index;
}

/* The first record without a partner from position *at in the sorted ones. Moves *at past it. */
static const char *next_unpaired(const struct records *records, const uint32_t *partners,
				 size_t *at)
{
	while (partners[number_of(records, records->sorted[*at])] != UNPAIRED)
		++*at;
	return records->sorted[(*at)++];
}

static void describe(const char *name, const struct array *actual, const bool *selected,
		     const struct sides *sides, const struct pairing *pairing, size_t unpaired,
		     struct difference *difference)
{
	*difference = (struct difference){0};
	for (size_t i = 0, e = 0, a = 0; i < unpaired && i < MAX_LISTED; i++) {
		const char *record = next_unpaired(&sides->actual, pairing->box_of, &a);
		char *missing = record_format(
			&sides->expected, next_unpaired(&sides->expected, pairing->point_of, &e));
		char *surplus = record_format(&sides->actual, record);
		char *place = element_name(name, actual,
					   original_index(&sides->actual, record, selected));

		text_append(i ? &difference->detail : &difference->message,
			    "%s%s is missing, and %s has %s to spare", i > 1 ? "\n" : "", missing,
			    place, surplus);
		free(place);
		free(surplus);
		free(missing);
	}
	text_append(&difference->message, " (%zu of %zu differ, in any order)", unpaired,
		    pairing->count);
}

bool unordered_compare(const char *name, const struct expectation *rules,
		       const struct array *expected, const struct array *actual,
		       struct difference *difference)
{
	struct sides sides = {layout_of(expected->type, rules->record, &rules->tolerance),
			      records_of(expected, rules->selected, rules->record),
			      records_of(actual, rules->selected, rules->record)};
	struct pairing pairing = {0};

	records_sort(&sides.expected, &sides.layout);
	records_sort(&sides.actual, &sides.layout);

	size_t unpaired = match_as_sorted(&sides) ? 0 : pair_off(&sides, &pairing);

	if (unpaired && difference)
		describe(name, actual, rules->selected, &sides, &pairing, unpaired, difference);
	pairing_clear(&pairing);
	records_clear(&sides.actual);
	records_clear(&sides.expected);
	free(sides.layout.columns);
	return unpaired == 0;
}
