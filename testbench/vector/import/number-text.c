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

struct sheet {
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

static PRINTF(3, 4) int refuse(const struct sheet *sheet, size_t line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *cause = text_vformat(format, args);
	va_end(args);

	text_replace(sheet->error, "%s:%zu: %s", sheet->name, line, cause);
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

static bool dots_may_group(const struct sheet *sheet)
{
	bool has_plain = false;

	for (size_t r = 0; r < sheet->n_rows; r++) {
		for (size_t c = 0; c < sheet->rows[r].width; c++) {
			const char *cell = sheet->rows[r].cells[c];

			if (!strchr(cell, '.'))
				has_plain = true;
			else if (!looks_grouped_by_dot(cell))
				return false;
		}
	}
	return sheet->separator == ';' || has_plain;
}

static void mark_used(struct sheet *sheet, const struct text_row *row)
{
	for (size_t c = 0; c < row->width; c++) {
		if (*row->cells[c] && !sheet->used[c]) {
			sheet->used[c] = true;
			sheet->columns++;
		}
	}
}

/* Sets titles and the header apart from the numbers, and measures those. */
static void survey(struct sheet *sheet, const struct text_table *table)
{
	size_t first = table->n_titles;

	sheet->titles = table->rows;
	sheet->header = first ? &table->rows[first - 1] : NULL;
	sheet->n_rows = table->n_rows - first;
	sheet->rows = sheet->n_rows ? &table->rows[first] : NULL;
	sheet->separator = table->separator;

	for (size_t r = 0; r < sheet->n_rows; r++) {
		if (sheet->rows[r].width > sheet->width)
			sheet->width = sheet->rows[r].width;
		sheet->ragged |= sheet->rows[r].width != sheet->rows[0].width;
	}
	sheet->used = xcalloc(sheet->width, sizeof(*sheet->used));
	for (size_t r = 0; r < sheet->n_rows; r++)
		mark_used(sheet, &sheet->rows[r]);
	sheet->dots_may_group = dots_may_group(sheet);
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
static int check_field_order(const struct sheet *sheet)
{
	const struct text_row *header = sheet->header;
	const struct type *type = sheet->type;
	size_t margin = header->width - text_row_count_filled(header);

	if (type->n_leaves < 2 || header->width - margin != type->n_leaves)
		return 0;
	for (size_t c = 0; c < type->n_leaves; c++) {
		const char *name = header->cells[margin + c];

		for (size_t l = 0; l < type->n_leaves && !names_leaf(type, c, name); l++) {
			if (names_leaf(type, l, name))
				return refuse(
					sheet, header->line,
					"'%s' is column %zu, but value %zu of %s; reorder the columns",
					name, c + 1, l + 1, type->name);
		}
	}
	return 0;
}

static int check_header(const struct sheet *sheet)
{
	const struct text_row *header = sheet->header;
	size_t names = text_row_count_filled(header);
	bool is_title = names == 1 && header->width == 1 &&
			(sheet->columns > 2 || !strchr(", ", sheet->separator));

	if (is_title || (sheet->separator == ' ' && names > sheet->columns))
		return 0;
	for (size_t c = 0; c < header->width && c < sheet->width; c++) {
		if (sheet->used[c] && !*header->cells[c])
			return refuse(
				sheet, header->line,
				"column %zu has no name; remove it if it numbers the rows, or else name it",
				c + 1);
	}
	if (names > sheet->columns)
		return refuse(
			sheet, header->line,
			"the header names %zu columns, but only %zu have values; fill in or remove the others",
			names, sheet->columns);
	if (names < sheet->columns)
		return refuse(
			sheet, header->line,
			"the header names %zu column%s, but the rows have %zu; write numbers as 1234.5, and start a title with #",
			names, text_plural(names), sheet->columns);
	return check_field_order(sheet);
}

/* A long list that is wrapped, as in C, ends each line but the last with one separator. */
static bool is_wrapped_list(const struct sheet *sheet)
{
	for (size_t r = 0; r + 1 < sheet->n_rows; r++) {
		if (sheet->rows[r].n_cells != sheet->rows[r].width + 1)
			return false;
	}

	const struct text_row *last = &sheet->rows[sheet->n_rows - 1];

	return last->width <= sheet->rows[0].width && last->n_cells <= last->width + 1;
}

/* Unequal rows are a flat list, unless they may be a table with holes, or decimal commas. */
static int check_ragged(const struct sheet *sheet)
{
	bool is_table = sheet->header || path_has_extension(sheet->name, ".csv") ||
			path_has_extension(sheet->name, ".tsv") ||
			(sheet->separator == ',' && sheet->width == 2);

	if (!sheet->header && sheet->separator != ' ' && is_wrapped_list(sheet))
		return 0;
	for (size_t r = 0; r < sheet->n_rows; r++) {
		const struct text_row *row = &sheet->rows[r];

		if (row->width < sheet->width && row->n_cells > row->width)
			return refuse(sheet, row->line, "cell %zu is empty; write 0 or nan",
				      row->width + 1);
		if (is_table && row->width != sheet->rows[0].width)
			return refuse(
				sheet, row->line,
				"this row has %zu value%s, but line %zu has %zu; fill in what is missing, and write numbers as 1234.5",
				row->width, text_plural(row->width), sheet->rows[0].line,
				sheet->rows[0].width);
	}
	return 0;
}

/* A table may start some columns in, and tabs may be doubled to line it up. */
static bool is_margin(const struct sheet *sheet, size_t column)
{
	if (sheet->separator == '\t')
		return !sheet->used[column] && (sheet->n_rows > 1 || column == 0);
	for (size_t c = 0; c <= column; c++) {
		if (sheet->used[c])
			return false;
	}
	return sheet->n_rows > 1 || sheet->header;
}

static bool is_zero_padded(const char *cell)
{
	return cell[0] == '0' && isdigit((unsigned char)cell[1]);
}

/* Such as the halves of 1,05 or 12 000, where the row does not pad its numbers with zeros. */
static bool is_torn_number(const struct sheet *sheet, const struct text_row *row, size_t column)
{
	const char *cell = row->cells[column];

	if (column == 0 || !is_zero_padded(cell) || is_zero_padded(row->cells[0]))
		return false;

	const char *before = skip_sign(row->cells[column - 1]);
	size_t digits = strspn(before, DIGITS);

	if (digits == 0 || before[digits])
		return false;
	return sheet->separator == ',' ||
	       (sheet->separator == ' ' && digits <= 3 && strspn(cell, DIGITS) == 3);
}

/* Such as 0x3f800000, which a dump of memory gives for the float 1. */
static bool looks_like_bits(const char *cell, enum scalar scalar)
{
	return scalar_is_float(scalar) && strncasecmp(cell, "0x", 2) == 0 &&
	       strlen(cell) == 2 + 2 * scalar_size(scalar) && !strpbrk(cell, ".pP");
}

static const char *suggest_fix(const struct sheet *sheet, const struct text_row *row,
			       const char *cell)
{
	if (text_cell_is_number(cell))
		return "";
	if (*cell == '#')
		return "; put the value in place of the spreadsheet's error or, if this is a comment, a space after the first #";
	if (!cell[strspn(cell, HEX_DIGITS)])
		return "; write hexadecimal numbers with 0x";
	if (row == sheet->rows && !sheet->header && !strpbrk(cell, ", "))
		return "; correct it or, if this line is a header, start it with #";
	if (strpbrk(cell, DIGITS))
		return "; write numbers as 1234.5, with no decimal comma, thousands separator or unit";
	return "; correct it, or start the line with #";
}

static int parse_cell(const struct sheet *sheet, const struct text_row *row, size_t column,
		      enum scalar scalar, void *at)
{
	const char *cell = row->cells[column];

	if (!*cell)
		return refuse(sheet, row->line, "cell %zu is empty; write 0 or nan", column + 1);
	if (is_torn_number(sheet, row, column))
		return refuse(
			sheet, row->line,
			"'%.40s%c%.40s' may be one number or two; write one as 1234.5, and two without the leading zero",
			row->cells[column - 1], sheet->separator, cell);
	/* Semicolons go with locales that group by dots, and integers rarely have a point. */
	if (sheet->dots_may_group && (sheet->separator == ';' || !scalar_is_float(scalar)) &&
	    looks_grouped_by_dot(cell))
		return refuse(
			sheet, row->line,
			"the point in '%s' may separate thousands; remove it if it does, or else write %s0",
			cell, cell);
	if (looks_like_bits(cell, scalar))
		return refuse(
			sheet, row->line,
			"'%s' may be a float's bits or its value; write the value in decimal, or as in 0x1.8p3",
			cell);

	const char *problem = scalar_parse(scalar, cell, at);

	if (problem)
		return refuse(sheet, row->line, "'%.40s' %s%s", cell, problem,
			      suggest_fix(sheet, row, cell));
	return 0;
}

static int parse_rows(const struct sheet *sheet, struct array *array)
{
	const struct type *type = sheet->type;
	size_t room = 0, values = 0;

	for (size_t r = 0; r < sheet->n_rows; r++)
		room += sheet->rows[r].width;
	array->data = xcalloc(room / type->n_leaves + 1, type->size);

	for (size_t r = 0; r < sheet->n_rows; r++) {
		for (size_t c = 0; c < sheet->rows[r].width; c++) {
			const struct leaf *leaf = &type->leaves[values % type->n_leaves];
			char *element = (char *)array->data + values / type->n_leaves * type->size;

			if (sheet->columns > 0 && is_margin(sheet, c))
				continue;
			if (parse_cell(sheet, &sheet->rows[r], c, leaf->scalar,
				       element + leaf->offset) < 0)
				return -1;
			values++;
		}
	}
	array->count = values / type->n_leaves;
	if (values % type->n_leaves != 0)
		return refuse(sheet, sheet->rows[sheet->n_rows - 1].line,
			      "the file has %zu value%s, but each %s takes %zu", values,
			      text_plural(values), type->name, type->n_leaves);
	return 0;
}

static int set_shape(const struct sheet *sheet, struct array *array)
{
	size_t leaves = sheet->type->n_leaves;

	if (sheet->ragged || sheet->n_rows < 2 || leaves % sheet->columns == 0)
		return 0;
	if (sheet->columns % leaves != 0)
		return refuse(sheet, sheet->rows[0].line,
			      "the rows have %zu values, but each %s takes %zu", sheet->columns,
			      sheet->type->name, leaves);
	array->rank = 2;
	array->shape[0] = sheet->n_rows;
	array->shape[1] = sheet->columns / leaves;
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

static bool rows_have_only(const struct sheet *sheet, const char *characters)
{
	for (size_t r = 0; r < sheet->n_rows; r++) {
		if (!row_has_only(&sheet->rows[r], characters))
			return false;
	}
	return true;
}

/* Such as a,b,c or c1,c2,c3. */
static bool is_series_of_names(const struct sheet *sheet, const struct text_row *row)
{
	bool letters = true, numbered = row->width > 1 && sheet->separator != ' ';

	for (size_t c = 0; c < row->width; c++) {
		const char *cell = row->cells[c];

		letters &= strlen(cell) <= 1;
		numbered &= *cell && *cell == *row->cells[0] && isdigit((unsigned char)cell[1]);
	}
	return row == sheet->header && (letters || numbered);
}

/* Above whole numbers, a row such as "ff" may be the first of a dump in hexadecimal. */
static int check_titles(const struct sheet *sheet)
{
	for (const struct text_row *row = sheet->titles; row <= sheet->header; row++) {
		if (*row->cells[0] && row_has_only(row, HEX_DIGITS) &&
		    !is_series_of_names(sheet, row) && rows_have_only(sheet, DIGITS))
			return refuse(
				sheet, row->line,
				"'%.40s' may be a header or a hexadecimal number; start a header with '# ', and write hexadecimal numbers with 0x",
				row->cells[0]);
	}
	return 0;
}

/* Such as 1,5 on every line, where floats are wanted and none has a point. */
static bool may_have_decimal_commas(const struct sheet *sheet)
{
	if (sheet->separator != ',' || sheet->width != 2 || sheet->ragged ||
	    sheet->type->n_leaves != 1 || !scalar_is_float(sheet->type->leaves[0].scalar))
		return false;
	for (size_t r = 0; r < sheet->n_rows; r++) {
		char *const *cells = sheet->rows[r].cells;
		bool is_tight = cells[1] == cells[0] + strlen(cells[0]) + 1;

		if (!is_tight || strchr(cells[0], '.') || strchr(cells[1], '.') ||
		    !isdigit((unsigned char)*cells[1]))
			return false;
	}
	return true;
}

/* As pandas names columns: 0,1,2 above rows in which every number has a point. */
static bool may_have_numbered_columns(const struct sheet *sheet)
{
	for (size_t r = 0; r < sheet->n_rows; r++) {
		for (size_t c = 0; c < sheet->rows[r].width; c++) {
			const char *cell = sheet->rows[r].cells[c];

			if (r ? !strpbrk(cell, ".eE")
			      : cell[strspn(cell, DIGITS)] || strtoul(cell, NULL, 10) != c)
				return false;
		}
	}
	return sheet->n_rows > 1 && sheet->width > 1 && !sheet->ragged;
}

/* Either reading of these gives another count, so one that is known settles it. */
static int check_count_is_plain(const struct sheet *sheet)
{
	const struct text_row *row = sheet->rows;

	if (may_have_decimal_commas(sheet))
		return refuse(
			sheet, row->line,
			"'%.40s,%.40s' may be one number or two; write one as 1234.5, or give the buffer a count or a shape",
			row->cells[0], row->cells[1]);
	if (may_have_numbered_columns(sheet))
		return refuse(
			sheet, row->line,
			"this row may be a header that numbers the columns; start it with '# ', or give the buffer a count or a shape");
	return 0;
}

static int read_sheet(const struct sheet *sheet, struct array *array)
{
	if (sheet->n_rows == 0)
		return refuse(sheet, sheet->header ? sheet->header->line : 1,
			      "the file holds no numbers");
	if (parse_rows(sheet, array) < 0)
		return -1;
	if (sheet->ragged && check_ragged(sheet) < 0)
		return -1;
	if (sheet->header && (check_titles(sheet) < 0 || check_header(sheet) < 0))
		return -1;
	if (!sheet->header && sheet->count_is_open && check_count_is_plain(sheet) < 0)
		return -1;
	return set_shape(sheet, array);
}

int number_text_parse(const char *name, const char *text, size_t size, struct array *array,
		      char **error)
{
	struct sheet sheet = {.name = name,
			      .type = array->type,
			      .count_is_open = array->count == CLRIG_NONE,
			      .error = error};
	struct array result = {.type = array->type};
	struct text_table table;

	if (memchr(text, '\0', size))
		return refuse(&sheet, 1, "the file is binary or UTF-16; save it as UTF-8 text");

	text_table_split(&table, text, size);
	survey(&sheet, &table);

	int rc = read_sheet(&sheet, &result);

	if (rc == 0)
		*array = result;
	else
		free(result.data);
	free(sheet.used);
	text_table_clear(&table);
	return rc;
}
