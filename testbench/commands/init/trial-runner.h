/* Building and trying starters. That happens in a worker, since a wrong guess may crash or hang. */
#ifndef INIT_TRIAL_RUNNER_H
#define INIT_TRIAL_RUNNER_H

#include "testbench/commands/init/starter.h"
#include "testbench/supervisor/supervisor.h"
#include "testbench/worker/service.h"

struct trial_runner {
	struct supervisor *supervisor;
	struct report *report; /* for the machine's faults */
	double timeout;
	bool closed; /* the machine failed, or an interrupt came */
};

/* Loads a vector of nothing but @p program, whose paths are absolute. @return NULL with *error */
struct vector *trial_runner_load(struct trial_runner *trial_runner,
				 const struct starter_program *program, char **error);

/*
 * Builds @p program. @return NULL with *error, or {extensions, kernels}. A kernel is {name, group,
 * max_group, parameters}, and a parameter has the members of struct clrig_parameter.
 */
json_t *trial_runner_describe(struct trial_runner *trial_runner,
			      const struct starter_program *program, char **error);

/*
 * Runs @p starter with each poison, and never returns NULL.
 * @return an object with "trouble" unless the runs were clean and agree; "hopeless" if no other
 *         size will help; and, if there were results, "buffers". That maps names to {changed,
 *         reach, hash}: how many elements were changed, and the index after the last of them.
 */
json_t *trial_runner_try(struct trial_runner *trial_runner, const struct starter *starter,
			 const struct starter_program *program);

/* For the worker too. @return the only vector of the file @p path, or NULL with *error. */
struct vector *draft_load(const char *path, char **error);

extern const struct service init_service;

#endif
