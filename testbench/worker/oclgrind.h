/* Finding the Oclgrind simulator, which comes without an .icd file. */
#ifndef WORKER_OCLGRIND_H
#define WORKER_OCLGRIND_H

#include "driver/clrig.h"

/*
 * Before the first OpenCL call: if a selector may mean Oclgrind, shows it to the loader. When it is
 * the only device wanted it is the only one shown. The selectors may be NULL.
 */
void oclgrind_prepare(const char *selector, const char *second_selector, const char *scratch);

/* Instead, for a list of all devices: shows it if there are others, or @p selector names it. */
void oclgrind_list(const char *selector, const char *scratch);

bool oclgrind_runs(const struct clrig_device *device);

#endif
