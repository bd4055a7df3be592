#include "config.h"

#include "testbench/vector/import/number-write.h"

#include "testbench/vector/import/text-table.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BREAKS "\r\n"

struct writer {
	const struct array *array;
	size_t count; /* of numbers */
	const char *old;
	struct text_table table; /* of the old text */
	FILE *out;
};

static enum scalar find_number(const struct array *array, size_t index, const void **at)
{
	const struct type *type = array->type;
	const struct leaf *leaf = &type->leaves[index % type->n_leaves];

	*at = (const char *)array->data + index / type->n_leaves * type->size + leaf->offset;
	return leaf->scalar;
}

static void put_number(const struct writer *writer, size_t index)
{
	char text[SCALAR_TEXT_SIZE];
	const void *at;
	enum scalar scalar = find_number(writer->array, index, &at);

	fputs(scalar_format(scalar, at, text), writer->out);
}

static bool spells(const char *cell, const struct array *array, size_t index)
{
	const void *at;
	enum scalar scalar = find_number(array, index, &at);
	uint64_t value;

	return !scalar_parse(scalar, cell, &value) && memcmp(&value, at, scalar_size(scalar)) == 0;
}

static size_t count_numbers(const struct text_table *table)
{
	size_t count = 0;

	for (size_t r = table->n_titles; r < table->n_rows; r++)
		count += text_row_count_filled(&table->rows[r]);
	return count;
}

static void replace_cells(const struct writer *writer)
{
	const struct text_table *table = &writer->table;
	size_t done = 0, index = 0;

	for (size_t r = table->n_titles; r < table->n_rows; r++) {
		for (size_t c = 0; c < table->rows[r].width; c++) {
			const char *cell = table->rows[r].cells[c];
			size_t start = (size_t)(cell - table->text), end = start + strlen(cell);

			if (!*cell || spells(cell, writer->array, index++))
				continue;
			while (text_is_continuation(writer->old[start])) /* U+2212, read as '-' */
				start--;
			fwrite(writer->old + done, 1, start - done, writer->out);
			put_number(writer, index - 1);
			done = end;
		}
	}
	fputs(writer->old + done, writer->out);
}

/* What stands above the numbers stays there, and the comments among them follow it. */
static void keep_all_but_numbers(const struct writer *writer, const char *line_break)
{
	const struct text_table *table = &writer->table;
	size_t start = strlen(writer->old);

	if (table->n_titles < table->n_rows) {
		start = (size_t)(table->rows[table->n_titles].cells[0] - table->text);
		while (start && !strchr(BREAKS, writer->old[start - 1]))
			start--;
	}
	fwrite(writer->old, 1, start, writer->out);
	if (start && !strchr(BREAKS, writer->old[start - 1]))
		fputs(line_break, writer->out);
	for (const char *at = writer->old + start; (at = strchr(at, '#'));
	     at += strcspn(at, BREAKS))
		fprintf(writer->out, "%.*s%s", (int)strcspn(at, BREAKS), at, line_break);
}

static size_t choose_row_length(const struct writer *writer)
{
	const struct array *array = writer->array;
	const struct text_table *table = &writer->table;
	size_t lanes = array->type->n_leaves;
	size_t old = table->n_titles < table->n_rows
			     ? text_row_count_filled(&table->rows[table->n_titles])
			     : 0;

	if (array->rank > 1)
		return lanes * array->shape[array->rank - 1];
	return table->n_titles && old && old % lanes == 0 && writer->count % old == 0 ? old : lanes;
}

static void write_rows(const struct writer *writer, char separator)
{
	const char *line_break = strstr(writer->old, "\r\n") ? "\r\n" : "\n";
	size_t row = choose_row_length(writer);

	if (writer->table.separator != ' ')
		separator = writer->table.separator;
	keep_all_but_numbers(writer, line_break);
	for (size_t i = 0; i < writer->count; i++) {
		put_number(writer, i);
		if ((i + 1) % row)
			fputc(separator, writer->out);
		else
			fputs(line_break, writer->out);
	}
}

char *number_text_write(const struct array *array, char separator, const char *old, size_t *size)
{
	char *text = NULL;
	struct writer writer = {.array = array,
				.count = array->count * array->type->n_leaves,
				.old = old ? old : "",
				.out = must(open_memstream(&text, size))};

	text_table_split(&writer.table, writer.old, strlen(writer.old));
	if (count_numbers(&writer.table) == writer.count)
		replace_cells(&writer);
	else
		write_rows(&writer, separator);
	text_table_clear(&writer.table);
	return must(fclose(writer.out) == 0 ? text : NULL);
}
