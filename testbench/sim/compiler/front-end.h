/* From OpenCL C to a unit, by way of clang. */
#ifndef SIM_COMPILER_FRONT_END_H
#define SIM_COMPILER_FRONT_END_H

#include "testbench/sim/runtime/message.h"

/*
 * Texts that are not files get made-up paths: a source is VIRTUAL_FOLDER/DIGEST.cl, and a header
 * that comes with it is VIRTUAL_FOLDER/DIGEST/NAME.
 */
#define VIRTUAL_FOLDER "/clrig-source/"

struct message front_end_compile(const struct message *request);

#endif
