/*
 * Code coverage of kernels, on its way from the compiler through the journal to clrig. See
 * docs/internals/coverage.md.
 */
#ifndef PROTOCOL_COVERAGE_FORMAT_H
#define PROTOCOL_COVERAGE_FORMAT_H

#include "testbench/protocol/journal-format.h"

enum {
	/*
	 * A code_map_record; the folder of its build; any files that are known to have its source
	 * and headers, and ""; its map.
	 */
	JOURNAL_CODE_MAP = JOURNAL_COVERAGE,
	/* A program's digest, then a byte for each of its counters: 1 if it was reached. */
	JOURNAL_CODE_REACHED,
};

/* A program has one for each source that it was linked from. */
struct code_map_record {
	uint64_t program;
	uint32_t first_counter; /* of the program's, which is the map's counter 0 */
	uint32_t stack;		/* of the call that gave the source */
};

/*
 * A map says what the counters of one source stand for. It has this head, the name and the text of
 * each file, and then each point with its label. The source's own name is "". Nothing is aligned.
 */
struct code_map_head {
	uint32_t n_counters, n_files, n_points;
};

enum code_point_kind {
	POINT_LINE,
	POINT_FUNCTION, /* the label is its name */
	POINT_BRANCH,	/* one way out of a decision: "true", "false", "case 3" or "default" */
};

/* Something in the source that was reached if its counter was. */
struct code_point {
	uint32_t counter, kind;
	uint32_t file, line;
	uint32_t column, ordinal; /* of a decision; a macro may have several at one column */
};

#endif
