/* What Oclgrind cannot run is a skip. It travels as a finding until a verdict is due. */
#ifndef WORKER_OCLGRIND_SKIP_H
#define WORKER_OCLGRIND_SKIP_H

#include "testbench/scoreboard/score.h"

/* Only the first line of @p cause is kept. */
void oclgrind_add_skip(const char *cause, struct findings *findings);

/* After a job has run on Oclgrind's @p device: adds that it could not, if its limits are why. */
void oclgrind_check_limits(const struct vector *vector, const struct clrig_device *device,
			   struct outcome *outcome);

/*
 * For the findings of a job that ran with no other code in the process. No kernel can crash a
 * simulator, so a crash is taken out. @return the reason for a skip, to release with free(); or
 * NULL
 */
char *oclgrind_excuse_crash(struct findings *findings);

/*
 * If Oclgrind could not run a kernel, and found no fault in another, the reason for a skip; else
 * NULL. The other findings of that run then say nothing about the code under test.
 */
const char *oclgrind_get_skip(const struct findings *findings);

#endif
