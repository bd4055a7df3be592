/*
 * From what the layer said about a scenario to the lines that its symptoms and failures point at.
 */
#ifndef VERIFY_LOCATE_H
#define VERIFY_LOCATE_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/supervisor/program/journal-watch.h"

/*
 * Moves the scenario's violations and evidence into @p run_result, and gives each of its other
 * findings a line and a hint. @return whether the activity client named a launch
 */
bool locate_findings(struct watch *watch, struct run_result *run_result);

#endif
