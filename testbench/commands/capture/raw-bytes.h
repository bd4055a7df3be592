/*
 * The bytes of values whose layout is not known. Any of them may be padding, which holds other
 * memory of the program, so replays find those that can be zero without changing the result.
 *
 * Each run tries one byte, on top of the zeros so far. The list of bytes is a file beside the
 * staged vector, so that it outlasts a worker that a zero makes crash or hang.
 */
#ifndef CAPTURE_RAW_BYTES_H
#define CAPTURE_RAW_BYTES_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/worker/task.h"

/* In a worker with one thread: tries the next byte of the vector's list, if any is left. */
void raw_bytes_try_next(struct task_run *task_run);

/* Writes the list for a staged candidate. @return whether there is a byte to try */
bool raw_bytes_list(struct workspace *workspace, const struct candidate *candidate);

size_t raw_bytes_count_untried(const struct candidate *candidate);

/* Zeroes the bytes that the result does not depend on, or puts them back. */
void raw_bytes_set_cleared(struct workspace *workspace, struct candidate *candidate, bool cleared);

/* Adds a warning to a candidate that has raw bytes and was not cleared. */
void raw_bytes_warn(struct candidate *candidate);

#endif
