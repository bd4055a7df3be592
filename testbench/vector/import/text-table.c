#include "config.h"

#include "testbench/vector/import/text-table.h"

#include "testbench/vector/type.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define GAPS BLANKS ";,|"
#define DIGITS "0123456789"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MINUS_SIGN "\xe2\x88\x92"

/* In order of precedence: a row with semicolons or tabs, and commas, has decimal commas. */
static const char separators[] = ";\t,|";

bool text_cell_is_number(const char *cell)
{
	double value;

	return !scalar_parse(SCALAR_DOUBLE, cell, &value);
}

/* In UTF-8, signs, currencies, dashes and full-width digits start with these bytes. */
static bool starts_with_symbol(const char *cell)
{
	return *cell == '\xc2' || *cell == '\xe2' || text_starts_with(cell, "\xef\xbc");
}

/* Whether @p cell is a name, and not a value that is mistyped, missing or decorated. */
static bool is_name(const char *cell)
{
	static const char *const values[] = {"na",	"n/a",	     "null", "none",   "true",
					     "false",	"nil",	     "n.a.", "error",  "err",
					     "missing", "undefined", "wahr", "falsch", "vrai",
					     "faux",	"verdadero", "falso"};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		if (strcasecmp(cell, values[i]) == 0)
			return false;
	}
	if (text_cell_is_number(cell) || starts_with_symbol(cell) || strchr("#+-.?", *cell) ||
	    text_starts_with(cell, "Err:"))
		return false;
	if (!strpbrk(cell, DIGITS))
		return true;
	/* The letters here are the ones that people type for 0 and 1. */
	return (isalpha((unsigned char)*cell) || *cell == '_' || !isascii(*cell)) &&
	       cell[strspn(cell, DIGITS "OolI.")];
}

static bool is_all_names(const struct text_row *row)
{
	for (size_t i = 0; i < row->width; i++) {
		if (*row->cells[i] && !is_name(row->cells[i]))
			return false;
	}
	return true;
}

size_t text_row_count_filled(const struct text_row *row)
{
	size_t count = 0;

	for (size_t i = 0; i < row->width; i++)
		count += *row->cells[i] != '\0';
	return count;
}

/* Whether @p text has only numbers and words that start with '#', as a row of values would. */
static bool has_only_values(const char *text)
{
	while (*(text += strspn(text, GAPS))) {
		if (!strchr("#+-." DIGITS, *text))
			return false;
		text += strcspn(text, GAPS);
	}
	return true;
}

/*
 * A spreadsheet writes a failed formula as #N/A, #WERT! or the like in each language, and a number
 * too wide for its column as #####. These look like comments, but stand where a value should be.
 */
static bool is_failed_cell(const char *text)
{
	size_t length = strcspn(text, GAPS), hashes = strspn(text, "#");
	bool has_upper = false, has_lower = false, has_slash = memchr(text, '/', length);

	/* French puts a space before the mark. */
	if (hashes < length && text[length] == ' ' &&
	    (text[length + 1] == '!' || text[length + 1] == '?'))
		length += 2;
	if (hashes == length)
		return hashes > 1 && has_only_values(text + length);
	if (hashes > 1 || (isascii(text[1]) && !isalpha((unsigned char)text[1])))
		return false;
	for (size_t i = 1; i < length; i++) {
		has_upper |= text[i] >= 'A' && text[i] <= 'Z';
		has_lower |= text[i] >= 'a' && text[i] <= 'z';
	}
	if (strchr("!?", text[length - 1]) || (has_slash && length <= strlen("#Н/Д")))
		return !has_lower || has_only_values(text + length);
	return ((has_upper && !has_lower) || text_starts_with(text, "#Error")) &&
	       has_only_values(text + length);
}

static void cut_comment(char *line)
{
	for (char *at = line; (at = strchr(at, '#')); at++) {
		if ((at == line || isblank((unsigned char)at[-1])) && !is_failed_cell(at)) {
			*at = '\0';
			return;
		}
	}
}

static bool is_comment(const char *line)
{
	line += strspn(line, BLANKS);
	return *line == '#' && !is_failed_cell(line);
}

/* A line of nothing but '#' beside a comment is part of that. */
static bool is_rule(char *const *lines, size_t count, size_t index)
{
	return !lines[index][strspn(lines[index], "#" BLANKS)] &&
	       ((index && is_comment(lines[index - 1])) ||
		(index + 1 < count && is_comment(lines[index + 1])));
}

static void cut_comments(char *const *lines, size_t count)
{
	bool *rules = xcalloc(count, sizeof(*rules));

	for (size_t i = 0; i < count; i++)
		rules[i] = is_rule(lines, count, i);
	for (size_t i = 0; i < count; i++) {
		if (rules[i] ||
		    text_starts_with(lines[i], "sep=")) /* the latter is a hint to Excel */
			*lines[i] = '\0';
		cut_comment(lines[i]);
	}
	free(rules);
}

/* Ends the line at *rest, in any of the three conventions, and steps past it. */
static char *take_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	*rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
	*end = '\0';
	return line;
}

/* Titles and headers are prose, whose punctuation says nothing about the separator. */
static bool is_prose(const char *line)
{
	line += strspn(line, BLANKS "\";,|");
	if (strncasecmp(line, "nan", 3) == 0 || strncasecmp(line, "inf", 3) == 0)
		line += strncasecmp(line, "infinity", 8) == 0 ? 8 : 3;
	return isalpha((unsigned char)*line);
}

/* As opposed to one that pads a line or another separator. Something precedes it. */
static bool tab_separates(const char *tab)
{
	const char *before = tab, *after = tab + strspn(tab, BLANKS);

	while (isblank((unsigned char)*before))
		before--;
	return *after && !strchr(separators, *after) && !strchr(separators, *before);
}

/* Lowers *best to the index of any separator in @p line that takes precedence. */
static void find_separator(const char *line, size_t *best)
{
	bool quoted = false;

	for (const char *at = line + strspn(line, BLANKS); *at; at++) {
		const char *found = strchr(separators, *at);

		quoted ^= *at == '"';
		if (!found || quoted || (size_t)(found - separators) >= *best)
			continue;
		if (*at != '\t' || tab_separates(at))
			*best = (size_t)(found - separators);
	}
}

static char *trim(char *cell)
{
	cell += strspn(cell, BLANKS);

	size_t length = strlen(cell);

	while (length > 0 && isblank((unsigned char)cell[length - 1]))
		cell[--length] = '\0';
	return cell;
}

static char *unquote(char *cell)
{
	size_t length = strlen(cell);

	if (length < 2 || cell[0] != '"' || cell[length - 1] != '"')
		return cell;
	cell[length - 1] = '\0';
	return trim(cell + 1);
}

/* Documents and some locales write U+2212 for a minus. */
static char *with_plain_minus(char *cell)
{
	if (text_starts_with(cell, MINUS_SIGN)) {
		cell += strlen(MINUS_SIGN) - 1;
		*cell = '-';
	}
	return cell;
}

/* Ends the cell at *rest and steps past it, to NULL after the last. */
static char *take_cell(char **rest, char separator)
{
	char *cell = *rest + (separator == ' ' ? strspn(*rest, BLANKS) : 0), *end = cell;

	for (bool quoted = false; *end; end++) {
		quoted ^= *end == '"';
		if (!quoted && (*end == separator || (separator == ' ' && *end == '\t')))
			break;
	}
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return with_plain_minus(unquote(trim(cell)));
}

static void add_row(struct text_table *table, char *line, size_t number)
{
	/* This is how a single column marks a missing value, as opposed to a blank line. */
	bool is_missing_value = strcmp(line, "\"\"") == 0;
	struct text_row row = {.line = number};

	if (table->separator == ' ')
		line = trim(line);
	while (line) {
		char *cell = take_cell(&line, table->separator);

		*PUSH(row.cells, row.n_cells) = cell;
		if (*cell || is_missing_value)
			row.width = row.n_cells;
	}
	if (row.width > 0)
		*PUSH(table->rows, table->n_rows) = row;
	else
		free(row.cells);
}

void text_table_split(struct text_table *table, const char *text, size_t size)
{
	char **lines = NULL;
	size_t n_lines = 0, best = strlen(separators);

	*table = (struct text_table){.text = must(strndup(text, size)), .separator = ' '};

	char *rest = table->text;

	if (text_starts_with(rest, BYTE_ORDER_MARK))
		rest += strlen(BYTE_ORDER_MARK);
	while (*rest)
		*PUSH(lines, n_lines) = take_line(&rest);
	cut_comments(lines, n_lines);
	for (size_t i = 0; i < n_lines; i++) {
		if (!is_prose(lines[i]))
			find_separator(lines[i], &best);
	}
	if (separators[best])
		table->separator = separators[best];
	for (size_t i = 0; i < n_lines; i++)
		add_row(table, lines[i], i + 1);
	for (size_t r = 0; r < table->n_rows && is_all_names(&table->rows[r]); r++) {
		if (text_row_count_filled(&table->rows[r]))
			table->n_titles = r + 1;
	}
	free(lines);
}

void text_table_clear(struct text_table *table)
{
	for (size_t i = 0; i < table->n_rows; i++)
		free(table->rows[i].cells);
	free(table->rows);
	free(table->text);
}
