#include "config.h"

#include "testbench/coverage/covered-file.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LINE_BYTES 400
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void clear_point(struct covered_point *point)
{
	if (*point->label)
		free((char *)point->label);
}

void covered_file_free(struct covered_file *file)
{
	for (size_t i = 0; i < file->n_points; i++)
		clear_point(&file->points[i]);
	for (size_t i = 0; i < file->n_lines; i++)
		free(file->lines[i].text);
	free(file->points);
	free(file->lines);
	free(file->path);
	free(file->name);
	free(file);
}

void covered_file_set_line(struct covered_file *file, unsigned int number, const char *text,
			   size_t length)
{
	if (number >= COVERAGE_MAX_LINE)
		return;
	while (file->n_lines <= number)
		*PUSH(file->lines, file->n_lines) = (struct covered_line){0};
	if (length > MAX_LINE_BYTES)
		for (length = MAX_LINE_BYTES; length && text_is_continuation(text[length]);)
			length--;
	if (!file->lines[number].text && length)
		file->lines[number].text = must(strndup(text, length));
}

static bool has_marker(const char *line, size_t length, const char *marker)
{
	return memmem(line, length, marker, strlen(marker));
}

void covered_file_set_text(struct covered_file *file, const char *text)
{
	bool is_off = false, are_branches_off = false;

	if (text_starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	for (unsigned int number = 1; *text && number < COVERAGE_MAX_LINE; number++) {
		size_t length = strcspn(text, "\r\n");

		covered_file_set_line(file, number, text, length);
		is_off = (is_off || has_marker(text, length, "LCOV_EXCL_START")) &&
			 !has_marker(text, length, "LCOV_EXCL_STOP");
		are_branches_off =
			(are_branches_off || has_marker(text, length, "LCOV_EXCL_BR_START")) &&
			!has_marker(text, length, "LCOV_EXCL_BR_STOP");
		file->lines[number].is_excluded =
			is_off || has_marker(text, length, "LCOV_EXCL_LINE");
		file->lines[number].excludes_branches =
			are_branches_off || has_marker(text, length, "LCOV_EXCL_BR_LINE");
		text += length;
		text += text_starts_with(text, "\r\n") ? 2 : *text != '\0';
	}
}

const char *covered_file_get_line(const struct covered_file *file, unsigned int number)
{
	return number < file->n_lines && file->lines[number].text ? file->lines[number].text : "";
}

static bool is_excluded(const struct covered_file *file, const struct covered_point *point)
{
	const struct covered_line *line =
		point->line < file->n_lines ? &file->lines[point->line] : NULL;

	return line &&
	       (line->is_excluded || (line->excludes_branches && point->kind == POINT_BRANCH));
}

static int compare_points(const void *left, const void *right)
{
	const struct covered_point *a = left, *b = right;
	const unsigned int keys[][2] = {{a->line, b->line},
					{a->kind, b->kind},
					{a->column, b->column},
					{a->ordinal, b->ordinal}};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	return strverscmp(a->label, b->label);
}

void covered_file_add(struct covered_file *file, struct covered_point point)
{
	struct covered_point *known = file->n_sorted ? bsearch(&point, file->points, file->n_sorted,
							       sizeof(point), compare_points)
						     : NULL;

	if (known) {
		known->is_hit |= point.is_hit;
	} else if (point.line && point.line < COVERAGE_MAX_LINE && !is_excluded(file, &point)) {
		point.label = *point.label ? xstrdup(point.label) : "";
		*PUSH(file->points, file->n_points) = point;
	}
	/* So a file that is added for each of many builds stays small. */
	if (file->n_points > 2 * file->n_sorted)
		covered_file_sort(file);
}

void covered_file_add_all(struct covered_file *file, const struct covered_file *from, int offset)
{
	for (size_t i = 0; i < from->n_points; i++) {
		struct covered_point point = from->points[i];

		point.line += (unsigned int)offset;
		covered_file_add(file, point);
	}
}

void covered_file_sort(struct covered_file *file)
{
	struct covered_point *points = file->points;
	size_t kept = 0;

	if (file->n_sorted == file->n_points)
		return;
	qsort(points, file->n_points, sizeof(*points), compare_points);
	for (size_t i = 0; i < file->n_points; i++) {
		if (kept && compare_points(&points[kept - 1], &points[i]) == 0) {
			points[kept - 1].is_hit |= points[i].is_hit;
			clear_point(&points[i]);
		} else {
			points[kept++] = points[i];
		}
	}
	file->n_points = file->n_sorted = kept;
}

void covered_file_count(const struct covered_file *file,
			struct coverage_count counts[N_POINT_KINDS])
{
	for (size_t i = 0; i < file->n_points; i++) {
		counts[file->points[i].kind].hit += file->points[i].is_hit;
		counts[file->points[i].kind].total++;
	}
}

bool points_share_decision(const struct covered_point *a, const struct covered_point *b)
{
	return a->kind == b->kind && a->line == b->line && a->column == b->column &&
	       a->ordinal == b->ordinal;
}
