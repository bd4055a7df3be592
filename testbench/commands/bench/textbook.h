/* The baseline: the three-call driver as a first course would write it. */
#ifndef BENCH_TEXTBOOK_H
#define BENCH_TEXTBOOK_H

#include "testbench/worker/driver-plugin.h"

extern const struct plugin textbook_driver;

#endif
