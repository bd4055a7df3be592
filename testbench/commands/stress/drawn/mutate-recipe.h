/* Random changes to the requests of a corpus. */
#ifndef DRAWN_MUTATE_RECIPE_H
#define DRAWN_MUTATE_RECIPE_H

#include "testbench/commands/stress/drawn/corpus.h"

/* Sets @p recipe. @return its vector; or NULL if the change was no good, as when it grew much */
struct vector *recipe_mutate(const struct corpus *corpus, const struct vector_template *template,
			     struct rng *rng, struct recipe *recipe);

#endif
