/* Making a compiler's log speak of the user's files. */
#ifndef WORKER_BUILD_LOG_H
#define WORKER_BUILD_LOG_H

#include "testbench/vector/vector.h"

/*
 * The log of @p program, with each source under its own name.
 * @return NULL if there is no program; release it with free().
 */
char *build_log_get(const struct clrig_program *program, const struct vector_program *source);

#endif
