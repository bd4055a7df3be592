/* What a session's struct sim_mutation, which may be NULL, does to each of its launches. */
#ifndef SIMULATE_MUTATION_H
#define SIMULATE_MUTATION_H

#include "testbench/layer/simulate/simulated-program.h"

void mutation_before_launch(const struct sim_mutation *mutation, struct simulated_program *program,
			    struct sim_launch *launch);
void mutation_after_launch(struct sim_mutation *mutation, const struct simulated_program *program,
			   const struct sim_launch *launch, const struct sim_result *result);

#endif
