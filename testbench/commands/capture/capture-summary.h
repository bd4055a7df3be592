/* The end of a capture: vectors into the output folder, and what happened into the report. */
#ifndef CAPTURE_CAPTURE_SUMMARY_H
#define CAPTURE_CAPTURE_SUMMARY_H

#include "testbench/commands/capture/candidate.h"
#include "testbench/supervisor/program/program-launch.h"

void summary_add_program(char *const *command, const struct program_outcome *outcome,
			 struct report *report);

/* The candidates must be settled. Their findings move to the report. */
void summary_publish(struct workspace *workspace, const struct candidates *candidates,
		     struct report *report);

#endif
