#include "config.h"

#include "testbench/layer/simulate/mutation.h"

#include "testbench/layer/simulate/code-coverage.h"
#include "testbench/layer/simulate/kernel-findings.h"

#include <sys/param.h>

void mutation_before_launch(const struct sim_mutation *mutation, struct simulated_program *program,
			    struct sim_launch *launch)
{
	if (!mutation)
		return;
	launch->mutant = mutation->mutant;
	if (mutation->work_limit)
		launch->work_limit =
			mutation->work_limit - MIN(mutation->work, mutation->work_limit - 1);
	/* What one mutant has left in the program's variables must not kill the next. */
	if (program->mutant != mutation->mutant)
		sim_globals_reset(program->globals);
	program->mutant = mutation->mutant;
}

void mutation_after_launch(struct sim_mutation *mutation, const struct simulated_program *program,
			   const struct sim_launch *launch, const struct sim_result *result)
{
	struct sim_mutant mutant;
	struct sim_frame frame;

	if (!mutation)
		return;
	mutation->work += result->work;
	if (!mutation->reach || !launch->reached ||
	    !mutation->reach(mutation->context, program->coverage->digest, launch->reached,
			     program->coverage->n_counters))
		return;
	for (size_t i = 0; sim_kernel_get_mutant(launch->kernel, i, &mutant, &frame); i++)
		mutation->list(mutation->context, &mutant,
			       kernel_findings_write_stack(
				       &program->recipe,
				       &(struct sim_side){.frames = &frame, .n_frames = 1}));
}
