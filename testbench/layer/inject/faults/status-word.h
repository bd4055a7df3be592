/* A busy device, and firmware that reports an error. Either way the launch computes nothing. */
#ifndef FAULTS_STATUS_WORD_H
#define FAULTS_STATUS_WORD_H

#include "testbench/layer/core/command.h"
#include "testbench/layer/sync/shim.h"

bool status_word_is_in(const struct command *command);
void status_word_command(struct command *command);
void status_word_shorten_sleep(struct sync *sync);
void status_word_after(struct command *command, cl_int status);

#endif
