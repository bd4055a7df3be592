/*
 * Coverage of a driver's C source. Its counters are a file that each worker maps, so they outlast
 * any crash, and all builds and processes that use one folder add up.
 */
#ifndef COVERAGE_DRIVER_COVERAGE_H
#define COVERAGE_DRIVER_COVERAGE_H

#include "testbench/coverage/code-coverage.h"

/*
 * Rewrites the preprocessed source at @p path with counters, as the library's source number
 * @p index, from 0. For a build with the thread sanitizer it @p uses_calls.
 * @return its entry in @p folder, or NULL. Release that with free().
 */
char *driver_coverage_instrument(const char *folder, const char *path, size_t index,
				 bool uses_calls);

/* For an entry that has turned out not to compile. */
void driver_coverage_withdraw(const char *entry);

/* In a worker, right after dlopen(). A library without counters is left alone. */
void driver_coverage_attach(void *library);

/* @return how many entries @p folder has */
size_t driver_coverage_read(struct code_coverage *coverage, const char *folder);

#endif
