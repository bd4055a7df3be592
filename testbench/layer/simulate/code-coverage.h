/* Tells the journal what code each simulated program has, and what of it has been reached. */
#ifndef SIMULATE_CODE_COVERAGE_H
#define SIMULATE_CODE_COVERAGE_H

#include "testbench/layer/simulate/simulated-program.h"

/* What this process has reached of a program, in all of its builds. It is never freed. */
struct code_coverage {
	uint64_t digest;
	size_t n_counters;
	uint8_t *reached;
	bool is_in_journal;
};

/* From now on its code counts, launched or not. It waits for the compiler, and unlocks. */
void code_coverage_add_program(struct simulated_program *program);

/* After a launch, with a byte for each of the program's counters. */
void code_coverage_add_reached(struct simulated_program *program, const uint8_t *reached);

void code_coverage_forked(void);

#endif
