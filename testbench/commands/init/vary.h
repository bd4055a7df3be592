/* Making a starter's sizes variables, for `clrig stress` to draw. */
#ifndef INIT_VARY_H
#define INIT_VARY_H

#include "testbench/commands/init/trial-runner.h"

/*
 * It needs the simulator, and may choose another work-group.
 * @return whether the starter is finished. If not, its sizes are still constants to be fitted
 */
bool vary_sizes(const struct starter_trial *trial);

#endif
