/* How the files of the faults client reach each other. All but the first need an armed sheet. */
#ifndef FAULTS_FAULT_PARTS_H
#define FAULTS_FAULT_PARTS_H

#include "testbench/layer/core/client.h"
#include "testbench/layer/core/violation.h"
#include "testbench/layer/sync/shim.h"
#include "testbench/protocol/fault-control.h"

/* fault-client.c */

extern struct fault_block *sheet; /* NULL while disarmed */
extern uint64_t arming;		  /* changes with the sheet, which makes older marks void */

/* While this is on, commands run only once something waits for them or they have long been due. */
void faults_delay_commands(bool on);

/* trigger.c */

/* The call's row in the survey, made if need be; NULL if there is no survey, or no room. */
struct fault_point *aim_find_point(struct call *call);

/* Counts a call that @p fault could strike, and tells whether it is to. */
bool aim_is_due(const struct fault *fault, struct call *call);

/* Gives findings the line at which a fault has struck. */
void aim_give_evidence(struct side side);

/* Notes that @p fault has struck at @p side. */
void aim_fire(const struct fault *fault, struct side side);

/* legal-codes.c */

/* The set of codes that a conforming runtime could give this call, though its caller is correct. */
uint32_t legal_codes(struct call *call);

/* failed-build.c */

void failed_build_enter(struct call *call);
void failed_build_leave(struct call *call);

/* failed-call.c */

void failed_call_enter(struct call *call);
void failed_call_command(struct command *command);
void failed_call_leave(struct call *call);

/* termination.c */

void termination_reset(void);
void termination_command(struct command *command);
void termination_before(struct command *command);
void termination_after(struct command *command, cl_int status);
/* Calls off the terminations that are to come of commands which are held now. */
void termination_spare(void);
void termination_forget(struct command *command);
void termination_leave(struct call *call);
void termination_callback(struct callback *callback);

/* status-word.c */

bool status_word_is_in(const struct command *command);
void status_word_command(struct command *command);
void status_word_shorten_sleep(struct sync *sync);
void status_word_after(struct command *command, cl_int status);

#endif
