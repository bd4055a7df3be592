/* What a three-call driver should answer, and whether it did. */
#ifndef WORKER_ORACLE_H
#define WORKER_ORACLE_H

#include "testbench/commands/verify/driver-requests.h"
#include "testbench/scoreboard/score.h"
#include "testbench/worker/rig.h"

struct expected_call {
	struct shape shape;
	struct vector *vector; /* the inputs, and the status and output that are right */
	bool overflows;	       /* so firmware that checks for that may answer with its error */
	bool odd_firmware;     /* its answer has replaced a different one of the model's */
	unsigned char poison;  /* for the output; no right value consists of it */
};

/* With the C model's answer. */
void oracle_predict(struct expected_call *expected_call, enum traffic traffic,
		    struct stimulus_key key);
void oracle_clear(struct expected_call *expected_call);

/*
 * Replaces that answer with what our own driver gets from ./firmware.cl. No other thread may be at
 * work. @return false, with a finding, if the firmware gives none.
 */
bool oracle_consult_firmware(struct rig *rig, struct expected_call *expected_call,
			     struct findings *findings);

enum answer oracle_judge(const struct expected_call *expected_call, const struct outcome *outcome,
			 struct findings *findings);

#endif
