#ifndef SIM_RUNTIME_BUILD_OPTIONS_H
#define SIM_RUNTIME_BUILD_OPTIONS_H

#include "testbench/sim/runtime/message.h"

/*
 * Splits a build's options as PoCL does, into a FIELD_FOLDER for each folder of headers that
 * exists, the working directory first, and a FIELD_OPTION for each other option with its value.
 */
void build_options_add(struct message *request, const char *options);

#endif
