#ifndef SIM_RUNTIME_BUILD_OPTIONS_H
#define SIM_RUNTIME_BUILD_OPTIONS_H

#include "testbench/sim/runtime/message.h"

/*
 * Splits a build's options as PoCL does, into a FIELD_FOLDER for each folder of headers that
 * exists, and a FIELD_OPTION for each other option with its value. The first folders are @p
 * folders, or the working directory if that is NULL.
 */
void build_options_add(struct message *request, const char *options, const char *const *folders);

#endif
