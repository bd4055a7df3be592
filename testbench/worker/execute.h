/* The parts of fixture_run(). Each fills an outcome that has its poison and empty arrays. */
#ifndef WORKER_EXECUTE_H
#define WORKER_EXECUTE_H

#include "testbench/worker/fixture.h"

/* On each side of a buffer: room for a work-group's worth of stray writes. */
#define GUARD_BYTES 4096

void execute_call(struct rig *rig, const struct vector *vector, struct outcome *outcome);
void execute_job(struct rig *rig, const struct vector *vector, struct clrig_program *program,
		 const struct configuration *configuration, struct outcome *outcome);

/* Either of them, with the vector's faults. It needs the layer, and no other thread at work. */
void execute_with_faults(struct rig *rig, const struct vector *vector, struct outcome *outcome);

/* For a job that cannot be run. @p program, which may be NULL, has the log. */
void execute_note_failed_build(const struct vector *vector, int status,
			       const struct clrig_program *program, struct outcome *outcome);

#endif
