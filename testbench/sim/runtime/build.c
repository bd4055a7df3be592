#include "config.h"

#include "testbench/sim/runtime/build.h"
