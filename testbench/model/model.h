/*
 * The user's reference for a vector: given the vector's inputs, it says what must come out. Every
 * kind of model runs in a child process, so a crash or a hang is only an error of model_run().
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "testbench/model/recording.h"
#include "testbench/report/report.h"
#include "testbench/worker/rig-settings.h"

/*
 * Runs models, and keeps the last one running for the next request. It serves one thread, and its
 * child dies with that thread.
 */
struct model_runner;

/* Why a model gave no values. */
struct model_error {
	enum trouble trouble; /* TROUBLE_INPUT, unless the machine is to blame */
	char *message;	      /* such as "the model exited with status 1" */
	char *log;	      /* the end of what it printed, such as a traceback; or NULL */
};

/*
 * Nothing starts before the first request. @p settings give the timeout and the device. It works
 * below the absolute folder @p parent; NULL stands for $TMPDIR, but not in a worker, which may be
 * killed. Both are borrowed.
 */
struct model_runner *model_runner_new(const struct rig_settings *settings, const char *parent);
void model_runner_free(struct model_runner *runner);

/*
 * Runs @p model, which is as under a vector's `model`, on the inputs of @p vector. Warnings are
 * added to @p findings. @return 0, or -1 with @p error filled and @p recording empty
 */
int model_run(struct model_runner *runner, const char *model, const struct vector *vector,
	      struct recording *recording, struct findings *findings, struct model_error *error);

/*
 * Runs the vector's own model, and makes the results its expected status and values. It may have
 * been loaded with LOAD_UNRECORDED, but not with LOAD_MAPPED. Afterwards it can be scored, or
 * written as a plain vector: it names no model. @return 0, or -1 with @p error and no change
 */
int model_set_expectations(struct model_runner *runner, struct vector *vector,
			   struct findings *findings, struct model_error *error);

void model_error_clear(struct model_error *error);

#endif
