/* Choosing the numbers that a starter's inputs may hold, once its sizes are settled. */
#ifndef INIT_VALUES_H
#define INIT_VALUES_H

#include "testbench/commands/init/trial-runner.h"

/* Tries the starter at other sizes. @return the first trouble, which lasts until the next call */
struct size_check {
	const char *(*run)(void *context);
	void *context;
};

/* Widens random contents, and gives floats other values. @p check is empty for constant sizes. */
void values_widen(const struct starter_trial *trial, struct size_check check);

/* Whether @p output may start poisoned, whatever the other buffers hold. */
bool values_all_write(const struct starter_trial *trial, struct argument *output);

#endif
