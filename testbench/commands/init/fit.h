/* Correcting a guess by trying it, so that `clrig record` takes it as it is. */
#ifndef INIT_FIT_H
#define INIT_FIT_H

#include "testbench/commands/init/trial-runner.h"

/* Where nothing helps, the guess stays as it was and gets its trouble. */
void fit(struct starter *starter, const struct starter_program *program,
	 struct trial_runner *runner);

#endif
