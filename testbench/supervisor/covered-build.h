/* Building a driver or a harness with counters in its C, and reporting what they say. */
#ifndef SUPERVISOR_COVERED_BUILD_H
#define SUPERVISOR_COVERED_BUILD_H

#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

/*
 * As compile_library(), with the counters in @p folder.
 * @return false if it cannot be done; a plain build then says whether anything is wrong
 */
bool covered_build(const char *folder, const char *const *sources, size_t count, const char *cflags,
		   bool gpu, const char *output);

/* Once all that used the settings' `counters_folder` has ended. */
void covered_build_report(const struct rig_settings *settings, struct report *report);

#endif
