/* The shell commands that show a finding again. Release them with free(). */
#ifndef STRESS_RERUN_COMMAND_H
#define STRESS_RERUN_COMMAND_H

#include "testbench/commands/stress/reproducer.h"

/* The whole run. */
char *rerun_command_stress(const struct stress_settings *settings);

/* The reproducer, from @p file. @p name picks one of the file's vectors, unless it is NULL. */
char *rerun_command_replay(const struct reproducer *reproducer, const char *file, const char *name);

#endif
