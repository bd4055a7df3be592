#include "config.h"

#include "testbench/vector/import/number-text.h"

#include "testbench/vector/import/text-table.h"
#include "testbench/vector/text-file.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

struct number_table {
	const char *name;
	const struct type *type;
	char separator;
	const struct text_row *titles; /* the rows above the numbers, up to the header */
	const struct text_row *header; /* or NULL */
	const struct text_row *rows;   /* those with numbers */
	size_t n_rows;
	size_t width;	/* of the widest row */
	bool *used;	/* whether each column has a value or a name */
	size_t columns; /* how many are used */
	bool ragged;
	bool count_is_open;  /* nothing but the file tells how many numbers there are */
	bool dots_may_group; /* 1.234 could be a thousand and more */
	char **error;
};

static PRINTF(3, 4) int refuse(const struct number_table *numbers, size_t line, const char *format,
			       ...)
{
	va_list args;

	va_start(args, format);
	char *cause = text_vformat(format, args);
	va_end(args);

	text_replace(numbers->error, "%s:%zu: %s", numbers->name, line, cause);
	free(cause);
	return -1;
}

static const char *skip_sign(const char *cell)
{
	return cell + (*cell == '-' || *cell == '+');
}

/* Such as 1.234 or 12.000, but not 0.125 or 1.25. */
static bool looks_grouped_by_dot(const char *cell)
{
	const char *digits = skip_sign(cell);
	size_t whole = strspn(digits, DIGITS);

	return whole >= 1 && whole <= 3 && *digits != '0' && digits[whole] == '.' &&
	       strspn(digits + whole + 1, DIGITS) == 3 && !digits[whole + 4];
}

static bool dots_may_group(const struct number_table *numbers)
{
	bool has_plain = false;

	for (size_t r = 0; r < numbers->n_rows; r++) {
		for (size_t c = 0; c < numbers->rows[r].width; c++) {
			const char *cell = numbers->rows[r].cells[c];

			if (!strchr(cell, '.'))
				has_plain = true;
			else if (!looks_grouped_by_dot(cell))
				return false;
		}
	}
	return numbers->separator == ';' || has_plain;
}

static void mark_used(struct number_table *numbers, const struct text_row *row)
{
	for (size_t c = 0; c < row->width; c++) {
		if (*row->cells[c] && !numbers->used[c]) {
			numbers->used[c] = true;
			numbers->columns++;
		}
	}
}

/* Sets titles and the header apart from the numbers, and measures those. */
static void scan_table(struct number_table *numbers, const struct text_table *table)
{
	size_t first = table->n_titles;

	numbers->titles = table->rows;
	numbers->header = first ? &table->rows[first - 1] : NULL;
	numbers->n_rows = table->n_rows - first;
	numbers->rows = numbers->n_rows ? &table->rows[first] : NULL;
	numbers->separator = table->separator;

	for (size_t r = 0; r < numbers->n_rows; r++) {
		if (numbers->rows[r].width > numbers->width)
			numbers->width = numbers->rows[r].width;
		numbers->ragged |= numbers->rows[r].width != numbers->rows[0].width;
	}
	numbers->used = xcalloc(numbers->width, sizeof(*numbers->used));
	for (size_t r = 0; r < numbers->n_rows; r++)
		mark_used(numbers, &numbers->rows[r]);
	numbers->dots_may_group = dots_may_group(numbers);
}

/* Whether a column's name is that of a struct's field, or of a lane as in "s2" or "z". */
static bool names_leaf(const struct type *type, size_t leaf, const char *name)
{
	if (strcasecmp(type->leaves[leaf].path + 1, name) == 0)
		return true;
	return !type->fields && leaf < 4 && tolower((unsigned char)*name) == "xyzw"[leaf] &&
	       !name[1];
}

/* Columns are read in order, so a header that names another order is a trap. */
static int check_field_order(const struct number_table *numbers)
{
	const struct text_row *header = numbers->header;
	const struct type *type = numbers->type;
	size_t margin = header->width - text_row_count_filled(header);

	if (type->n_leaves < 2 || header->width - margin != type->n_leaves)
		return 0;
	for (size_t c = 0; c < type->n_leaves; c++) {
		const char *name = header->cells[margin + c];

		for (size_t l = 0; l < type->n_leaves && !names_leaf(type, c, name); l++) {
			if (names_leaf(type, l, name))
				return refuse(
					numbers, header->line,
					"'%s' is column %zu, but value %zu of %s; reorder the columns",
					name, c + 1, l + 1, type->name);
		}
	}
	return 0;
}

static int check_header(const struct number_table *numbers)
{
	const struct text_row *header = numbers->header;
	size_t names = text_row_count_filled(header);
	bool is_title = names == 1 && header->width == 1 &&
			(numbers->columns > 2 || !strchr(", ", numbers->separator));

	if (is_title || (numbers->separator == ' ' && names > numbers->columns))
		return 0;
	for (size_t c = 0; c < header->width && c < numbers->width; c++) {
		if (numbers->used[c] && !*header->cells[c])
			return refuse(
				numbers, header->line,
				"column %zu has no name; remove it if it numbers the rows, or else name it",
				c + 1);
	}
	if (names > numbers->columns)
		return refuse(
			numbers, header->line,
			"the header names %zu columns, but only %zu have values; fill in or remove the others",
			names, numbers->columns);
	if (names < numbers->columns)
		return refuse(
			numbers, header->line,
			"the header names %zu column%s, but the rows have %zu; write numbers as 1234.5, and start a title with #",
			names, text_plural(names), numbers->columns);
	return check_field_order(numbers);
}

/* A long list that is wrapped, as in C, ends each line but the last with one separator. */
static bool is_wrapped_list(const struct number_table *numbers)
{
	for (size_t r = 0; r + 1 < numbers->n_rows; r++) {
		if (numbers->rows[r].n_cells != numbers->rows[r].width + 1)
			return false;
	}

	const struct text_row *last = &numbers->rows[numbers->n_rows - 1];

	return last->width <= numbers->rows[0].width && last->n_cells <= last->width + 1;
}

/* Unequal rows are a flat list, unless they may be a table with holes, or decimal commas. */
static int check_ragged(const struct number_table *numbers)
{
	bool is_table = numbers->header || path_has_extension(numbers->name, ".csv") ||
			path_has_extension(numbers->name, ".tsv") ||
			(numbers->separator == ',' && numbers->width == 2);

	if (!numbers->header && numbers->separator != ' ' && is_wrapped_list(numbers))
		return 0;
	for (size_t r = 0; r < numbers->n_rows; r++) {
		const struct text_row *row = &numbers->rows[r];

		if (row->width < numbers->width && row->n_cells > row->width)
			return refuse(numbers, row->line, "cell %zu is empty; write 0 or nan",
				      row->width + 1);
		if (is_table && row->width != numbers->rows[0].width)
			return refuse(
				numbers, row->line,
				"this row has %zu value%s, but line %zu has %zu; fill in what is missing, and write numbers as 1234.5",
				row->width, text_plural(row->width), numbers->rows[0].line,
				numbers->rows[0].width);
	}
	return 0;
}

/* A table may start some columns in, and tabs may be doubled to line it up. */
static bool is_margin(const struct number_table *numbers, size_t column)
{
	if (numbers->separator == '\t')
		return !numbers->used[column] && (numbers->n_rows > 1 || column == 0);
	for (size_t c = 0; c <= column; c++) {
		if (numbers->used[c])
			return false;
	}
	return numbers->n_rows > 1 || numbers->header;
}

static bool is_zero_padded(const char *cell)
{
	return cell[0] == '0' && isdigit((unsigned char)cell[1]);
}

/* Such as the halves of 1,05 or 12 000, where the row does not pad its numbers with zeros. */
static bool is_split_number(const struct number_table *numbers, const struct text_row *row,
			    size_t column)
{
	const char *cell = row->cells[column];

	if (column == 0 || !is_zero_padded(cell) || is_zero_padded(row->cells[0]))
		return false;

	const char *before = skip_sign(row->cells[column - 1]);
	size_t digits = strspn(before, DIGITS);

	if (digits == 0 || before[digits])
		return false;
	return numbers->separator == ',' ||
	       (numbers->separator == ' ' && digits <= 3 && strspn(cell, DIGITS) == 3);
}

/* Such as 0x3f800000, which a dump of memory gives for the float 1. */
static bool looks_like_bits(const char *cell, enum scalar scalar)
{
	return scalar_is_float(scalar) && strncasecmp(cell, "0x", 2) == 0 &&
	       strlen(cell) == 2 + 2 * scalar_size(scalar) && !strpbrk(cell, ".pP");
}

static const char *suggest_fix(const struct number_table *numbers, const struct text_row *row,
			       const char *cell)
{
	if (text_cell_is_number(cell))
		return "";
	if (*cell == '#')
		return "; put the value in place of the spreadsheet's error or, if this is a comment, a space after the first #";
	if (!cell[strspn(cell, HEX_DIGITS)])
		return "; write hexadecimal numbers with 0x";
	if (row == numbers->rows && !numbers->header && !strpbrk(cell, ", "))
		return "; correct it or, if this line is a header, start it with #";
	if (strpbrk(cell, DIGITS))
		return "; write numbers as 1234.5, with no decimal comma, thousands separator or unit";
	return "; correct it, or start the line with #";
}

static int parse_cell(const struct number_table *numbers, const struct text_row *row, size_t column,
		      enum scalar scalar, void *at)
{
	const char *cell = row->cells[column];

	if (!*cell)
		return refuse(numbers, row->line, "cell %zu is empty; write 0 or nan", column + 1);
	if (is_split_number(numbers, row, column))
		return refuse(
			numbers, row->line,
			"'%.40s%c%.40s' may be one number or two; write one as 1234.5, and two without the leading zero",
			row->cells[column - 1], numbers->separator, cell);
	/* Semicolons go with locales that group by dots, and integers rarely have a point. */
	if (numbers->dots_may_group && (numbers->separator == ';' || !scalar_is_float(scalar)) &&
	    looks_grouped_by_dot(cell))
		return refuse(
			numbers, row->line,
			"the point in '%s' may separate thousands; remove it if it does, or else write %s0",
			cell, cell);
	if (looks_like_bits(cell, scalar))
		return refuse(
			numbers, row->line,
			"'%s' may be a float's bits or its value; write the value in decimal, or as in 0x1.8p3",
			cell);

	const char *problem = scalar_parse(scalar, cell, at);

	if (problem)
		return refuse(numbers, row->line, "'%.40s' %s%s", cell, problem,
			      suggest_fix(numbers, row, cell));
	return 0;
}

static int parse_rows(const struct number_table *numbers, struct array *array)
{
	const struct type *type = numbers->type;
	size_t room = 0, values = 0;

	for (size_t r = 0; r < numbers->n_rows; r++)
		room += numbers->rows[r].width;
	array->data = xcalloc(room / type->n_leaves + 1, type->size);

	for (size_t r = 0; r < numbers->n_rows; r++) {
		for (size_t c = 0; c < numbers->rows[r].width; c++) {
			const struct leaf *leaf = &type->leaves[values % type->n_leaves];
			char *element = (char *)array->data + values / type->n_leaves * type->size;

			if (numbers->columns > 0 && is_margin(numbers, c))
				continue;
			if (parse_cell(numbers, &numbers->rows[r], c, leaf->scalar,
				       element + leaf->offset) < 0)
				return -1;
			values++;
		}
	}
	array->count = values / type->n_leaves;
	if (values % type->n_leaves != 0)
		return refuse(numbers, numbers->rows[numbers->n_rows - 1].line,
			      "the file has %zu value%s, but each %s takes %zu", values,
			      text_plural(values), type->name, type->n_leaves);
	return 0;
}

static int set_shape(const struct number_table *numbers, struct array *array)
{
	size_t leaves = numbers->type->n_leaves;

	if (numbers->ragged || numbers->n_rows < 2 || leaves % numbers->columns == 0)
		return 0;
	if (numbers->columns % leaves != 0)
		return refuse(numbers, numbers->rows[0].line,
			      "the rows have %zu values, but each %s takes %zu", numbers->columns,
			      numbers->type->name, leaves);
	array->rank = 2;
	array->shape[0] = numbers->n_rows;
	array->shape[1] = numbers->columns / leaves;
	return 0;
}

static bool row_has_only(const struct text_row *row, const char *characters)
{
	for (size_t c = 0; c < row->width; c++) {
		if (row->cells[c][strspn(row->cells[c], characters)])
			return false;
	}
	return true;
}

static bool rows_have_only(const struct number_table *numbers, const char *characters)
{
	for (size_t r = 0; r < numbers->n_rows; r++) {
		if (!row_has_only(&numbers->rows[r], characters))
			return false;
	}
	return true;
}

/* Such as a,b,c or c1,c2,c3. */
static bool is_series_of_names(const struct number_table *numbers, const struct text_row *row)
{
	bool letters = true, numbered = row->width > 1 && numbers->separator != ' ';

	for (size_t c = 0; c < row->width; c++) {
		const char *cell = row->cells[c];

		letters &= strlen(cell) <= 1;
		numbered &= *cell && *cell == *row->cells[0] && isdigit((unsigned char)cell[1]);
	}
	return row == numbers->header && (letters || numbered);
}

/* Above whole numbers, a row such as "ff" may be the first of a dump in hexadecimal. */
static int check_titles(const struct number_table *numbers)
{
	for (const struct text_row *row = numbers->titles; row <= numbers->header; row++) {
		if (*row->cells[0] && row_has_only(row, HEX_DIGITS) &&
		    !is_series_of_names(numbers, row) && rows_have_only(numbers, DIGITS))
			return refuse(
				numbers, row->line,
				"'%.40s' may be a header or a hexadecimal number; start a header with '# ', and write hexadecimal numbers with 0x",
				row->cells[0]);
	}
	return 0;
}

/* Such as 1,5 on every line, where floats are wanted and none has a point. */
static bool may_have_decimal_commas(const struct number_table *numbers)
{
	if (numbers->separator != ',' || numbers->width != 2 || numbers->ragged ||
	    numbers->type->n_leaves != 1 || !scalar_is_float(numbers->type->leaves[0].scalar))
		return false;
	for (size_t r = 0; r < numbers->n_rows; r++) {
		char *const *cells = numbers->rows[r].cells;
		bool is_tight = cells[1] == cells[0] + strlen(cells[0]) + 1;

		if (!is_tight || strchr(cells[0], '.') || strchr(cells[1], '.') ||
		    !isdigit((unsigned char)*cells[1]))
			return false;
	}
	return true;
}

/* As pandas names columns: 0,1,2 above rows in which every number has a point. */
static bool may_have_numbered_columns(const struct number_table *numbers)
{
	for (size_t r = 0; r < numbers->n_rows; r++) {
		for (size_t c = 0; c < numbers->rows[r].width; c++) {
			const char *cell = numbers->rows[r].cells[c];

			if (r ? !strpbrk(cell, ".eE")
			      : cell[strspn(cell, DIGITS)] || strtoul(cell, NULL, 10) != c)
				return false;
		}
	}
	return numbers->n_rows > 1 && numbers->width > 1 && !numbers->ragged;
}

/* Either reading of these gives another count, so one that is known settles it. */
static int check_count_is_plain(const struct number_table *numbers)
{
	const struct text_row *row = numbers->rows;

	if (may_have_decimal_commas(numbers))
		return refuse(
			numbers, row->line,
			"'%.40s,%.40s' may be one number or two; write one as 1234.5, or give the buffer a count or a shape",
			row->cells[0], row->cells[1]);
	if (may_have_numbered_columns(numbers))
		return refuse(
			numbers, row->line,
			"this row may be a header that numbers the columns; start it with '# ', or give the buffer a count or a shape");
	return 0;
}

static int read_number_table(const struct number_table *numbers, struct array *array)
{
	if (numbers->n_rows == 0)
		return refuse(numbers, numbers->header ? numbers->header->line : 1,
			      "the file holds no numbers");
	if (parse_rows(numbers, array) < 0)
		return -1;
	if (numbers->ragged && check_ragged(numbers) < 0)
		return -1;
	if (numbers->header && (check_titles(numbers) < 0 || check_header(numbers) < 0))
		return -1;
	if (!numbers->header && numbers->count_is_open && check_count_is_plain(numbers) < 0)
		return -1;
	return set_shape(numbers, array);
}

int number_text_parse(const char *name, const char *text, size_t size, struct array *array,
		      char **error)
{
	struct number_table numbers = {.name = name,
				       .type = array->type,
				       .count_is_open = array->count == CLRIG_NONE,
				       .error = error};
	struct array result = {.type = array->type};
	struct text_table table;

	if (memchr(text, '\0', size))
		return refuse(&numbers, 1, "the file is binary or UTF-16; save it as UTF-8 text");

	text_table_split(&table, text, size);
	scan_table(&numbers, &table);

	int rc = read_number_table(&numbers, &result);

	if (rc == 0)
		*array = result;
	else
		free(result.data);
	free(numbers.used);
	text_table_clear(&table);
	return rc;
}
