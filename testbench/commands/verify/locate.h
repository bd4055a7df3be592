/* From what the layer said about a scenario to the lines that its symptoms and failures point at.
 */
#ifndef VERIFY_LOCATE_H
#define VERIFY_LOCATE_H

#include "testbench/commands/verify/scenario.h"
#include "testbench/supervisor/program/journal-watch.h"

/*
 * Moves the scenario's breaches and evidence into @p upshot, and gives each of its other findings
 * a line and a hint. @return whether the witness named a launch
 */
bool testimony_take(struct watch *watch, struct upshot *upshot);

#endif
