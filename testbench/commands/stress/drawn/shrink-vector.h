/* Cutting a failing request of a drawn vector down: its sizes and arguments, then its contents. */
#ifndef DRAWN_SHRINK_VECTOR_H
#define DRAWN_SHRINK_VECTOR_H

#include "testbench/vector/load.h"

struct vector_shrinker {
	const struct vector_template *template;
	struct vector *const *failing; /* the smallest so far */
	/* Takes @p candidate, which has no expected values yet. If it fails, it becomes `failing`.
	 */
	bool (*fails)(void *context, struct vector *candidate);
	/* How much of its time or its tries has been used: 1 or more when it must end. */
	double (*get_spent)(void *context);
	void *context;
};

void shrink_vector(const struct vector_shrinker *shrinker);

#endif
