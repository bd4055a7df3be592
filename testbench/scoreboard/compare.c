#include "config.h"

#include "testbench/scoreboard/compare.h"

#include "testbench/scoreboard/element.h"
#include "testbench/scoreboard/fast-compare.h"
#include "testbench/scoreboard/unordered.h"
#include "testbench/scoreboard/value.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK 1024 /* elements that a quick test passes or rejects together */
#define MAX_LISTED 8

/* One number in an array. */
struct position {
	size_t index;
	const struct leaf *leaf;
};

struct scan {
	const char *name;
	const struct expectation *rules; /* NULL: bit for bit */
	const struct array *expected, *actual;
	bool one_scalar;	      /* all numbers of an element are of one type */
	size_t n_elements, n_numbers; /* that differ */
	struct position listed[MAX_LISTED];
	struct position worst;
	long double worst_error;
};

void difference_clear(struct difference *difference)
{
	free(difference->message);
	free(difference->detail);
	*difference = (struct difference){0};
}

static const void *number_at(const struct array *array, struct position position)
{
	return element_at(array, position.index) + position.leaf->offset;
}

static bool number_matches(const struct scan *scan, struct position position)
{
	const void *expected = number_at(scan->expected, position);
	const void *actual = number_at(scan->actual, position);

	if (!scan->rules)
		return memcmp(expected, actual, scalar_size(position.leaf->scalar)) == 0;
	return value_matches(
		position.leaf->scalar,
		tolerance_for_leaf(&scan->rules->tolerance, scan->expected->type, position.leaf),
		expected, actual);
}

static void note_mismatch(struct scan *scan, struct position position)
{
	long double error =
		fabsl(scalar_get(position.leaf->scalar, number_at(scan->actual, position)) -
		      scalar_get(position.leaf->scalar, number_at(scan->expected, position)));

	if (isnan(error))
		error = INFINITY;
	if (scan->n_numbers == 0 || error > scan->worst_error) {
		scan->worst = position;
		scan->worst_error = error;
	}
	if (scan->n_numbers < MAX_LISTED)
		scan->listed[scan->n_numbers] = position;
	scan->n_numbers++;
}

static void scan_element(struct scan *scan, size_t index)
{
	const struct type *type = scan->expected->type;
	size_t before = scan->n_numbers;

	for (size_t i = 0; i < type->n_leaves; i++) {
		struct position position = {index, &type->leaves[i]};

		if (!number_matches(scan, position))
			note_mismatch(scan, position);
	}
	scan->n_elements += scan->n_numbers > before;
}

static void scan_run(struct scan *scan, size_t start, size_t count)
{
	const char *expected = element_at(scan->expected, start);
	const char *actual = element_at(scan->actual, start);
	size_t size = count * scan->expected->type->size;

	if (memcmp(expected, actual, size) == 0)
		return;
	if (scan->rules && scan->one_scalar &&
	    values_surely_match(scan->expected->type->leaves[0].scalar, &scan->rules->tolerance,
				expected, actual, size))
		return;
	for (size_t i = start; i < start + count; i++)
		scan_element(scan, i);
}

/* The first index from @p start that has this @p state, or @p end. */
static size_t find_state(const bool *selected, size_t start, size_t end, bool state)
{
	const bool *found = memchr(selected + start, state, end - start);

	return found ? (size_t)(found - selected) : end;
}

static void scan_block(struct scan *scan, size_t start, size_t count)
{
	const bool *selected = scan->rules ? scan->rules->selected : NULL;
	size_t end = start + count;

	if (!selected) {
		scan_run(scan, start, count);
		return;
	}
	while ((start = find_state(selected, start, end, true)) < end) {
		size_t stop = find_state(selected, start, end, false);

		scan_run(scan, start, stop - start);
		start = stop;
	}
}

static bool has_one_scalar(const struct type *type)
{
	for (size_t i = 0; i < type->n_leaves; i++) {
		if (type->leaves[i].scalar != type->leaves[0].scalar)
			return false;
	}
	return true;
}

/* "out[2] is 305, expected 306" */
static char *describe_position(const struct scan *scan, struct position position)
{
	char expected[SCALAR_TEXT_SIZE], actual[SCALAR_TEXT_SIZE];
	char *text = element_name(scan->name, scan->expected, position.index);

	text_append(&text, "%s is %s, expected %s", position.leaf->path,
		    scalar_format(position.leaf->scalar, number_at(scan->actual, position), actual),
		    scalar_format(position.leaf->scalar, number_at(scan->expected, position),
				  expected));
	return text;
}

static void append_worst(char **detail, const struct scan *scan)
{
	enum scalar scalar = scan->worst.leaf->scalar;
	const void *expected = number_at(scan->expected, scan->worst);
	uintmax_t distance = value_distance(scalar, expected, number_at(scan->actual, scan->worst));
	long double size = fabsl(scalar_get(scalar, expected));
	char *name = element_name(scan->name, scan->expected, scan->worst.index);

	text_append(detail, "worst error: ");
	if (!scalar_is_float(scalar))
		text_append(detail, "%ju", distance);
	else if (isinf(scan->worst_error))
		text_append(detail, "not finite");
	else if (size == 0)
		text_append(detail, "%Lg (%ju ulp)", scan->worst_error, distance);
	else
		text_append(detail, "%Lg (relative %.3Lg, %ju ulp)", scan->worst_error,
			    scan->worst_error / size, distance);
	text_append(detail, " at %s%s", name, scan->worst.leaf->path);
	free(name);
}

static void describe_scan(const struct scan *scan, struct difference *difference)
{
	const bool *selected = scan->rules ? scan->rules->selected : NULL;

	*difference = (struct difference){.message = describe_position(scan, scan->listed[0])};
	text_append(&difference->message, " (%zu of %zu differ)", scan->n_elements,
		    elements_count_selected(selected, scan->expected->count));
	for (size_t i = 1; i < scan->n_numbers && i < MAX_LISTED; i++) {
		char *line = describe_position(scan, scan->listed[i]);

		text_append(&difference->detail, "%s\n", line);
		free(line);
	}
	if (scan->n_numbers > MAX_LISTED)
		text_append(&difference->detail, "... and %zu more\n",
			    scan->n_numbers - MAX_LISTED);
	append_worst(&difference->detail, scan);
}

static bool compare_in_order(struct scan *scan, struct difference *difference)
{
	size_t count = scan->expected->count;

	for (size_t start = 0; start < count && (difference || !scan->n_numbers); start += BLOCK)
		scan_block(scan, start, count - start < BLOCK ? count - start : BLOCK);
	if (scan->n_numbers && difference)
		describe_scan(scan, difference);
	return scan->n_numbers == 0;
}

/* Elements that do not make up whole records have no order but their own. */
static bool order_is_free(const struct expectation *rules, size_t count)
{
	return rules && rules->record && count &&
	       elements_count_selected(rules->selected, count) % rules->record == 0;
}

bool compare_arrays(const char *name, const struct expectation *rules, const struct array *expected,
		    const struct array *actual, struct difference *difference)
{
	struct scan scan = {.name = name,
			    .rules = rules,
			    .expected = expected,
			    .actual = actual,
			    .one_scalar = has_one_scalar(expected->type)};
	bool matches;

	if (expected->count != actual->count) {
		if (difference)
			*difference = (struct difference){
				.message = text_format("%s has %zu element%s, expected %zu", name,
						       actual->count, text_plural(actual->count),
						       expected->count)};
		return false;
	}
	if (order_is_free(rules, expected->count))
		matches = compare_in_order(&scan, NULL) ||
			  unordered_compare(name, rules, expected, actual, difference);
	else
		matches = compare_in_order(&scan, difference);
	if (!matches && difference && rules && !tolerance_is_zero(&rules->tolerance)) {
		text_append(&difference->detail, "%stolerance:", difference->detail ? "\n" : "");
		tolerance_append(&difference->detail, &rules->tolerance);
	}
	return matches;
}
