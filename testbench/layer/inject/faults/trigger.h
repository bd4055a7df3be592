/* The armed faults: which point a call is at, and whether a fault is due there. */
#ifndef FAULTS_TRIGGER_H
#define FAULTS_TRIGGER_H

#include "testbench/layer/core/violation.h"
#include "testbench/protocol/fault-control.h"

extern struct fault_block *armed; /* NULL while disarmed; the functions below need it */
extern uint64_t arming;		  /* counts the armings, which makes older marks void */

/* A call of the target's. */
struct target_call {
	const char *name;  /* of the function */
	struct call *call; /* NULL if that is libc's */
};

static inline struct target_call target_call_of(struct call *call)
{
	return (struct target_call){call_name(call->id), call};
}

/* The call's row in the survey, made if need be; NULL if there is no survey, or no room. */
struct fault_point *trigger_find_point(struct target_call made);

/* Counts a call that @p fault could fire at, and tells whether it is to. */
bool trigger_is_due(const struct fault *fault, struct target_call made);

/* Enters a call that can fail with @p codes in the survey. */
void trigger_count_call(struct target_call made, uint32_t codes);

/* As trigger_is_due(), for all faults with one of @p codes. @return the first that is, or NULL */
const struct fault *trigger_find_failure(struct target_call made, uint32_t codes);

/* Gives findings the line at which a fault has fired. */
void trigger_note_site(struct side side);

/* Notes that @p fault has fired at @p side. */
void trigger_fire(const struct fault *fault, struct side side);

#endif
