#include "config.h"

#include "testbench/commands/stress/coverage.h"

#include <stdlib.h>

#define NAME_WIDTH 16
#define COLUMN_WIDTH 9

struct bin {
	size_t least;
	const char *name;
};

static const struct bin sizes[COVERAGE_SIZES] = {
	{0, "any"},	 {1, "1"},	  {2, "2-63"},	    {64, "64-1023"},
	{1024, "1K-8K"}, {8193, "8K-1M"}, {1 << 20, "1M+"},
};

static const struct bin loads[COVERAGE_LOADS] = {
	{1, "1"}, {2, "2-4"}, {5, "5-32"}, {33, "33-256"}, {257, "257+"},
};

static const char *const status_names[] = {[STATUS_OK] = "ok", [STATUS_ERROR] = "error"};

struct table {
	unsigned int threads;
	bool shown[COVERAGE_SIZES];
	json_t *cells, *holes;
	char *text;
};

static size_t bin_of(const struct bin *bins, size_t count, size_t value)
{
	size_t bin = count - 1;

	while (bin > 0 && value < bins[bin].least)
		bin--;
	return bin;
}

void coverage_record(struct coverage *coverage, enum status_class status, size_t size,
		     unsigned int in_flight)
{
	size_t size_bin = bin_of(sizes, COVERAGE_SIZES, size);
	size_t load = bin_of(loads, COVERAGE_LOADS, in_flight);

	atomic_fetch_add_explicit(&coverage->cells[status][size_bin][load], 1,
				  memory_order_relaxed);
	atomic_store_explicit(&coverage->reachable[status][size_bin], true, memory_order_relaxed);
}

void coverage_add(struct coverage *total, const struct coverage *part)
{
	for (size_t status = 0; status < STATUS_CLASSES; status++) {
		for (size_t size = 0; size < COVERAGE_SIZES; size++) {
			if (part->reachable[status][size])
				total->reachable[status][size] = true;
			for (size_t load = 0; load < COVERAGE_LOADS; load++)
				total->cells[status][size][load] += part->cells[status][size][load];
		}
	}
}

void coverage_expect(struct coverage *coverage, enum status_class status, struct size_range range)
{
	for (size_t bin = bin_of(sizes, COVERAGE_SIZES, range.min);
	     bin <= bin_of(sizes, COVERAGE_SIZES, range.max); bin++)
		coverage->reachable[status][bin] = true;
}

/* Lists the cells of one size class, and gives each a mark. */
static void add_cells(struct table *table, const struct coverage_row *row, size_t status,
		      size_t size, char *marks)
{
	for (size_t load = 0; load < COVERAGE_LOADS && loads[load].least <= table->threads;
	     load++) {
		uint64_t requests = row->coverage->cells[status][size][load];

		marks[load] = requests ? '#' : '.';
		json_array_append_new(requests ? table->cells : table->holes,
				      json_pack("{s:s, s:s, s:s, s:s, s:I}", "workload", row->name,
						"status", status_names[status], "size",
						sizes[size].name, "concurrency", loads[load].name,
						"requests", (json_int_t)requests));
	}
}

static void end_line(struct table *table, char *line)
{
	int length = 0;

	for (int i = 0; line[i]; i++)
		length = line[i] == ' ' ? length : i + 1;
	text_append(&table->text, "  %.*s\n", length, line);
	free(line);
}

static void add_line(struct table *table, const struct coverage_row *row, size_t status)
{
	char *line = text_format("%s %s", row->name, status_names[status]);
	bool any = false;

	text_replace(&line, "%-*s", NAME_WIDTH, line);
	for (size_t size = 0; size < COVERAGE_SIZES; size++) {
		char marks[COVERAGE_LOADS + 1] = "";

		if (row->coverage->reachable[status][size])
			add_cells(table, row, status, size, marks);
		any |= marks[0] != '\0';
		if (table->shown[size])
			text_append(&line, "%-*s", COLUMN_WIDTH, marks);
	}
	if (any)
		end_line(table, line);
	else
		free(line);
}

static void add_heading(struct table *table, const struct coverage_row *rows, size_t count)
{
	char *line = text_format("%-*s", NAME_WIDTH, "elements:");

	for (size_t size = 0; size < COVERAGE_SIZES; size++) {
		for (size_t i = 0; i < count; i++)
			table->shown[size] |= rows[i].coverage->reachable[STATUS_OK][size] ||
					      rows[i].coverage->reachable[STATUS_ERROR][size];
		if (table->shown[size])
			text_append(&line, "%-*s", COLUMN_WIDTH, sizes[size].name);
	}
	end_line(table, line);
}

void coverage_report(const struct coverage_row *rows, size_t count, unsigned int threads,
		     struct report *report)
{
	struct table table = {.threads = threads, .cells = json_array(), .holes = json_array()};

	add_heading(&table, rows, count);
	for (size_t i = 0; i < count; i++) {
		for (size_t status = 0; status < STATUS_CLASSES; status++)
			add_line(&table, &rows[i], status);
	}

	size_t hit = json_array_size(table.cells), all = hit + json_array_size(table.holes);
	char *text = text_format(
		"sizes and concurrency: %zu of %zu cells; # is hit and . is a hole, with", hit,
		all);

	for (size_t i = 0; i < COVERAGE_LOADS && loads[i].least <= threads; i++)
		text_append(&text, "%s %s", i ? "," : "", loads[i].name);
	text_append(&text, " in flight\n%s", table.text);
	report_set_section(report, "coverage",
			   json_pack("{s:I, s:I, s:o, s:o}", "hit", (json_int_t)hit, "reachable",
				     (json_int_t)all, "cells", table.cells, "holes", table.holes),
			   text);
	free(table.text);
	free(text);
}
