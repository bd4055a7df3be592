/* One source file: its text, and which of its lines, functions and branches were reached. */
#ifndef COVERAGE_COVERED_FILE_H
#define COVERAGE_COVERED_FILE_H

#include "testbench/protocol/coverage-format.h"

#include <stdbool.h>
#include <stddef.h>

#define COVERAGE_MAX_LINE (1 << 20)
#define N_POINT_KINDS (POINT_BRANCH + 1)

enum code_part {
	PART_KERNELS,
	PART_DRIVER,
	N_PARTS
};

/* As struct code_point. A line's label is "". */
struct covered_point {
	enum code_point_kind kind;
	unsigned int line, column, ordinal;
	const char *label;
	bool is_hit;
};

struct covered_line {
	char *text; /* or NULL if it is not known */
	bool is_excluded, excludes_branches;
};

struct covered_file {
	char *name; /* as reports give it; no two of one part have the same */
	char *path; /* absolute; or NULL for a source that is in no file */
	enum code_part part;
	bool is_embedded; /* the code is a string in a larger file, such as a vector */

	struct covered_line *lines; /* by number */
	size_t n_lines;

	/* Once sorted: by line, then kind, then decision; and each only once. */
	struct covered_point *points;
	size_t n_points, n_sorted;
};

struct coverage_count {
	size_t hit, total;
};

void covered_file_free(struct covered_file *file);

/* Before any point is added, since the text may have LCOV's markers of exclusion. */
void covered_file_set_text(struct covered_file *file, const char *text);

/* Unless it is known already. */
void covered_file_set_line(struct covered_file *file, unsigned int number, const char *text,
			   size_t length);

/* "" if it is not known. */
const char *covered_file_get_line(const struct covered_file *file, unsigned int number);

/* A point that is added several times is hit if any was. The label is copied. */
void covered_file_add(struct covered_file *file, struct covered_point point);

/* Adds all points of @p from, that many lines further down. */
void covered_file_add_all(struct covered_file *file, const struct covered_file *from, int offset);

void covered_file_sort(struct covered_file *file);

/* Adds to @p counts, which are by kind. The file must be sorted. */
void covered_file_count(const struct covered_file *file,
			struct coverage_count counts[N_POINT_KINDS]);

bool points_share_decision(const struct covered_point *a, const struct covered_point *b);

#endif
