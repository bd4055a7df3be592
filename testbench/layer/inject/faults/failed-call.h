/* Calls that fail. They have no effect, except that a release or an unmap counts as done. */
#ifndef FAULTS_FAILED_CALL_H
#define FAULTS_FAILED_CALL_H

#include "testbench/layer/core/command.h"

void failed_call_enter(struct call *call);
void failed_call_command(struct command *command);
void failed_call_leave(struct call *call);

#endif
