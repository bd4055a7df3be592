/* From a command to a step. */
#ifndef CAPTURE_DESCRIBE_COMMAND_H
#define CAPTURE_DESCRIBE_COMMAND_H

#include "testbench/layer/record/capture/captured-step.h"

/* As much as can be told at the enqueue, without unlocking. */
void describe_launch(struct step *step, const struct command *command);

/* @return false if vectors have no such step: its effect then shows in the next one's inputs. */
bool describe_transfer(struct step *step, const struct command *command);

/* Adds what takes calls to the runtime: the device, the program, the parameters. Unlocks. */
void describe_fully(struct step *step, const struct command *command);

#endif
