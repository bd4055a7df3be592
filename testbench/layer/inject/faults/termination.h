/*
 * Terminated commands and a lost device, and whether the application was ever told. Such a command
 * is held back until something waits for it, so that its dependants are there to end with it.
 */
#ifndef FAULTS_TERMINATION_H
#define FAULTS_TERMINATION_H

#include "testbench/layer/core/client.h"

/* It sets and clears the client's `choose` hook. */
void termination_start(struct client *faults);
void termination_reset(void);
void termination_command(struct command *command);
void termination_before(struct command *command);
void termination_after(struct command *command, cl_int status);
/* Calls off the terminations that are to come of commands which are held now. */
void termination_cancel_pending(void);
void termination_forget(struct command *command);
void termination_leave(struct call *call);
void termination_callback(struct callback *callback);

#endif
