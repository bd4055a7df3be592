/* Text cut into rows of cells, without its comments and empty rows. */
#ifndef IMPORT_TEXT_TABLE_H
#define IMPORT_TEXT_TABLE_H

#include <stdbool.h>
#include <stddef.h>

struct text_row {
	char **cells; /* trimmed and unquoted */
	size_t n_cells;
	size_t width; /* without the empty cells at its end */
	size_t line;
};

struct text_table {
	struct text_row *rows;
	size_t n_rows;
	size_t n_titles; /* the rows above the numbers, which hold only names; the last is the
			    header */
	char separator;	 /* ' ' stands for any run of blanks */
	char *text;	 /* the cells point into it */
};

/* Cuts up a copy of @p text, which holds no NUL. Release the table with text_table_clear(). */
void text_table_split(struct text_table *table, const char *text, size_t size);
void text_table_clear(struct text_table *table);

size_t text_row_count_filled(const struct text_row *row);
bool text_cell_is_number(const char *cell);

#endif
