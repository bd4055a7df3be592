/* show --play: runs a grid vector round by round in a worker, then animates it. */
#ifndef SHOW_ANIMATION_H
#define SHOW_ANIMATION_H

#include "testbench/worker/rig-settings.h"

bool animation_suits(const struct vector *vector);

/* @return the exit status: 1 if any cell was wrong. */
int play(const struct vector *vector, const struct rig_settings *settings);

#endif
