#include "config.h"

#include "testbench/coverage/coverage-text.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_QUOTED_BYTES 72

/* Rounded down, so that only all is 100%. */
static void describe_count(char **text, struct coverage_count count, const char *noun)
{
	size_t tenths = 1000 * count.hit / count.total;

	if (count.hit == count.total)
		text_append(text, "100");
	else
		text_append(text, "%zu.%zu", tenths / 10, tenths % 10);
	text_append(text, "%% of %s (%zu of %zu)", noun, count.hit, count.total);
}

char *code_coverage_describe(const struct code_coverage *coverage, enum code_part part)
{
	struct coverage_count counts[N_POINT_KINDS];
	char *text = NULL;

	code_coverage_count(coverage, part, counts);
	if (!counts[POINT_LINE].total)
		return NULL;
	describe_count(&text, counts[POINT_LINE], "lines");
	if (counts[POINT_BRANCH].total) {
		text_append(&text, " and ");
		describe_count(&text, counts[POINT_BRANCH], "branches");
	}
	return text;
}

struct gaps {
	char *text, *where;
	size_t count, most;
};

/* It takes @p what. */
static void add_gap(struct gaps *gaps, const struct covered_file *file, unsigned int first,
		    unsigned int last, char *what)
{
	const char *line = covered_file_get_line(file, first);

	line += strspn(line, " \t");

	size_t length = strnlen(line, MAX_QUOTED_BYTES);

	while (length && text_is_continuation(line[length]))
		length--;
	if (!gaps->count)
		gaps->where = text_format("%s:%u", file->name, first);
	if (gaps->count++ < gaps->most) {
		text_append(&gaps->text, "  %s:%u", file->name, first);
		if (last > first)
			text_append(&gaps->text, "-%u", last);
		text_append(&gaps->text, ": %s%s%.*s%s\n", what, length ? ": " : "", (int)length,
			    line, line[length] ? " ..." : "");
	}
	free(what);
}

static bool starts_function(const struct covered_point *line, const struct covered_point *end)
{
	return line + 1 < end && line[1].kind == POINT_FUNCTION && line[1].line == line->line;
}

/* Unreached lines are one gap for as long as they follow each other in one function. */
static void add_unreached_lines(struct gaps *gaps, const struct covered_file *file)
{
	const struct covered_point *end = file->points + file->n_points;

	for (const struct covered_point *point = file->points; point < end;) {
		const struct covered_point *first = point++;
		unsigned int last = first->line;

		if (first->is_hit || first->kind == POINT_BRANCH)
			continue;
		if (first->kind == POINT_FUNCTION) {
			add_gap(gaps, file, last, last, text_format("%s never ran", first->label));
			continue;
		}
		for (; point < end; point++) {
			if (point->kind == POINT_LINE &&
			    (point->is_hit || starts_function(point, end)))
				break;
			last = point->line;
		}
		add_gap(gaps, file, first->line, last,
			starts_function(first, end) ? text_format("%s never ran", first[1].label)
						    : xstrdup("not reached"));
	}
}

/* The branches from @p first to @p end are those of one line that was reached. */
static void add_decisions(struct gaps *gaps, const struct covered_file *file,
			  const struct covered_point *first, const struct covered_point *end)
{
	size_t count = 1, number = 0;

	for (const struct covered_point *point = first + 1; point < end; point++)
		count += !points_share_decision(point - 1, point);
	while (first < end) {
		const struct covered_point *decision = first;
		char *missed = NULL;

		for (number++; first < end && points_share_decision(decision, first); first++)
			if (!first->is_hit)
				text_append(&missed, "%s%s", missed ? " or " : "", first->label);
		if (missed)
			add_gap(gaps, file, decision->line, decision->line,
				count > 1 ? text_format("condition %zu of %zu is never %s", number,
							count, missed)
					  : text_format("never %s", missed));
		free(missed);
	}
}

static void add_untaken_branches(struct gaps *gaps, const struct covered_file *file)
{
	const struct covered_point *end = file->points + file->n_points;

	for (const struct covered_point *point = file->points; point < end;) {
		const struct covered_point *line = point, *branches = NULL;

		for (; point < end && point->line == line->line; point++)
			if (!branches && point->kind == POINT_BRANCH)
				branches = point;
		if (branches && (line->is_hit || line->kind != POINT_LINE))
			add_decisions(gaps, file, branches, point);
	}
}

char *code_coverage_list_gaps(const struct code_coverage *coverage, enum code_part part,
			      size_t most, char **where)
{
	struct gaps gaps = {.most = most};

	for (size_t i = 0; i < coverage->n_files; i++)
		if (coverage->files[i]->part == part)
			add_unreached_lines(&gaps, coverage->files[i]);
	for (size_t i = 0; i < coverage->n_files; i++)
		if (coverage->files[i]->part == part)
			add_untaken_branches(&gaps, coverage->files[i]);
	if (most && gaps.count > most)
		text_append(&gaps.text, "  and %zu more, which --html shows\n", gaps.count - most);
	if (where)
		*where = gaps.where;
	else
		free(gaps.where);
	return gaps.text;
}
