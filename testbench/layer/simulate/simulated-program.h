/* The simulator's own build of each of the application's programs. */
#ifndef SIMULATE_SIMULATED_PROGRAM_H
#define SIMULATE_SIMULATED_PROGRAM_H

#include "testbench/layer/core/api-call.h"
#include "testbench/layer/core/kernel-object.h"
#include "testbench/layer/simulate/recipe.h"
#include "testbench/sim/runtime/sim.h"

/* One build of a program. Whoever keeps a pointer while unlocked pins it. */
struct simulated_program {
	struct recipe recipe; /* empty if its source is not known */
	uint64_t digest;
	struct sim_globals *globals;
	uint64_t mutant;		/* that has used them last */
	struct code_coverage *coverage; /* NULL until it is built or launched within a scope */

	unsigned pins;
	struct sim_program *built; /* NULL until it is wanted, and for a part that is only linked */
	bool is_starting;
};

/* What a kernel object runs as. Once it `is_ready` it changes only to trace comparisons. */
struct simulated_kernel {
	bool is_ready;
	unsigned int variant;
	struct simulated_program *program;
	struct sim_kernel *kernel; /* or NULL, with a cause */
	const char *cause;
};

/*
 * Around every call. With @p is_wanted the simulator's compiler works while the runtime's does;
 * otherwise it waits for the first simulated launch. Both unlock.
 */
void simulated_programs_enter(struct call *call, bool is_wanted);
void simulated_programs_leave(struct call *call);
void simulated_programs_created(struct object *object, bool is_wanted);
void simulated_programs_object_freed(struct object *object);

/* See struct sim_api. */
void simulated_programs_describe(const struct sim_recipe *recipe);

/* Compiles it, unless that is done for each sim_variant in @p variant. The kernel must be alive.
 * Unlocks. */
void simulated_kernel_prepare(struct kernel *kernel, unsigned int variant);

/* NULL if it has not been prepared. */
const struct simulated_kernel *simulated_kernel_of(const struct kernel *kernel);

struct simulated_program *simulated_program_pin(struct simulated_program *program);
void simulated_program_unpin(struct simulated_program *program);

#endif
