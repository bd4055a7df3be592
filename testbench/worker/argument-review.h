/* What a built program's parameters say about a vector's arguments. */
#ifndef WORKER_ARGUMENT_REVIEW_H
#define WORKER_ARGUMENT_REVIEW_H

#include "testbench/scoreboard/score.h"

/*
 * For each buffer, whether it must come out as it went in: a call's inputs, and buffers that are
 * declared read-only or that kernels only get as const. @p program may be NULL. Release with
 * free().
 */
bool *arguments_find_read_only(const struct vector *vector, struct clrig_program *program);

/* Warns of an integer passed for a float, and the reverse: the runtime only checks the size. */
void arguments_review(const struct vector *vector, struct clrig_program *program,
		      struct findings *findings);

/* Appends to @p text what the program has in place of a kernel or argument that was refused. */
void arguments_explain(const struct vector *vector, struct clrig_program *program,
		       const struct clrig_failure *failure, char **text);

/* As review_outputs(), for the buffers that the program's kernels may write. */
void arguments_review_outputs(const struct vector *vector, struct clrig_program *program,
			      const struct outcome *outcome, struct findings *findings);

#endif
