/* A workload's request as a vector, with its model's prediction as the expectation. */
#ifndef WORKER_WORKLOAD_VECTOR_H
#define WORKER_WORKLOAD_VECTOR_H

#include "host/stimulus.h"
#include "testbench/vector/vector.h"

/*
 * Reads a job workload's firmware from @p path or, if that is NULL, clrig's own. The result is a
 * vector that has only a program; release it with vector_free(). @return NULL with *error
 */
struct vector *workload_vector_load_firmware(const struct workload *workload, const char *path,
					     char **error);

/*
 * @p firmware is copied, and is NULL for a workload that calls the driver. @p error, unless NULL,
 * gets the prediction's. Release the result with vector_free().
 */
struct vector *workload_vector_new(const struct stimulus *stimulus, const struct vector *firmware,
				   int *error);

#endif
