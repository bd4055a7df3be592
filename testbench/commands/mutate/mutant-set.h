/* The mutants of all the programs that the vectors launch, each once, and what became of them. */
#ifndef MUTATE_MUTANT_SET_H
#define MUTATE_MUTANT_SET_H

#include "testbench/commands/mutate/mutant-service.h"
#include "testbench/report/report.h"

enum mutant_state {
	MUTANT_UNTRIED,
	MUTANT_SURVIVED,
	MUTANT_KILLED,
};

struct mutant_outcome {
	enum mutant_state state;
	size_t vector;	/* that killed it */
	enum rule rule; /* of the finding that did */
};

/* The strings belong to the set. */
struct mutant {
	uint64_t id;
	const struct site *site;
	unsigned int column; /* in the site's file */
	const char *change;
	const char *original, *replacement; /* as in struct sim_mutant */

	size_t *vectors; /* those that reach it, the cheapest first */
	size_t n_vectors;
	struct mutant_outcome outcome;
};

struct mutant_set {
	struct baseline *vectors; /* those that pass with no mutant */
	size_t n_vectors;
	struct mutant *mutants; /* by file, line and column */
	size_t count;
	json_t *lists;
};

/* Takes the facts of survey-task.h out of the results, and keeps the mutants of @p shard. */
void mutant_set_gather(struct mutant_set *set, struct report *report, struct shard shard);
void mutant_set_clear(struct mutant_set *set);

#endif
