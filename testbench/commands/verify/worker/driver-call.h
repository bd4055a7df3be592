/*
 * A scenario's requests to a three-call driver: their arrays, between guard pages, and their
 * answers.
 */
#ifndef WORKER_DRIVER_CALL_H
#define WORKER_DRIVER_CALL_H

#include "testbench/commands/verify/scenario-shm.h"
#include "testbench/worker/rig.h"

/*
 * Works out the right answers, before anything is armed. @p shared has the scenario's steps.
 * @return false, with a finding, if the firmware gives none
 */
bool driver_calls_prepare(struct rig *rig, struct worker_shm *worker_shm,
			  const struct scenario *scenario, struct findings *findings);

/* Once nothing of the driver's is still at work. */
void driver_calls_clear(void);

/* Makes the arrays of step @p index reachable, and lists them in @p arrays. @return how many */
size_t driver_call_open(size_t index, struct caller_array arrays[CALL_BUFFERS]);

/* @return what run_driver() does */
int driver_call_make(const struct plugin *plugin, size_t index);

/* Judges what came of it, and puts the arrays out of reach. */
enum answer driver_call_judge(size_t index, int status, struct findings *findings);

#endif
