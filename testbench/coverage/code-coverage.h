/* What a run reached of its kernels and its driver. See docs/internals/coverage.md. */
#ifndef COVERAGE_CODE_COVERAGE_H
#define COVERAGE_CODE_COVERAGE_H

#include "testbench/coverage/covered-file.h"

#include <jansson.h>

/* It starts zeroed. */
struct code_coverage {
	struct covered_file **files;
	size_t n_files;
	json_t *places; /* the index of each, by its part and name */
};

void code_coverage_clear(struct code_coverage *coverage);

/* The file of that name, which has no text or points if it is new. @p path may be NULL. */
struct covered_file *code_coverage_get_file(struct code_coverage *coverage, enum code_part part,
					    const char *name, const char *path);

/* The same for the file at an absolute path, with the text that it has now. */
struct covered_file *code_coverage_open_file(struct code_coverage *coverage, enum code_part part,
					     const char *path);

/* The same for a source that is in no file. @p stem starts its name. */
struct covered_file *code_coverage_open_text(struct code_coverage *coverage, const char *stem,
					     const char *text);

void code_coverage_merge(struct code_coverage *coverage, const struct code_coverage *more);

/*
 * Before it is counted or written: sorts all, drops files without code, and counts a source that
 * several files have embedded only in the first.
 */
void code_coverage_conclude(struct code_coverage *coverage);

/* Sets @p counts, which are by kind. N_PARTS stands for all parts. */
void code_coverage_count(const struct code_coverage *coverage, enum code_part part,
			 struct coverage_count counts[N_POINT_KINDS]);

/* As the JSON has it. */
const char *code_part_name(enum code_part part);

#endif
