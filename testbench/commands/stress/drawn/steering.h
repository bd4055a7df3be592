/*
 * Chooses the requests of one drawn vector on the simulator, by what earlier ones did there.
 *
 * A few fixed requests open the search: the example, uneven sizes, the least values and each
 * greatest. After those, every other request is drawn afresh, and the rest change one from the
 * corpus. Between requests come trials of the guesses in solve.h. A trial runs without the model,
 * which may be slow, and becomes a request only if it does something new.
 *
 * No choice depends on a clock, so a seed repeats a search. The corpus and the guesses are bounded,
 * so memory stays flat.
 */
#ifndef DRAWN_STEERING_H
#define DRAWN_STEERING_H

#include "testbench/commands/stress/drawn/corpus.h"
#include "testbench/worker/fixture.h"

/* How a search stands. It lies in the shared memory, so a crash leaves its cause behind. */
struct search_state {
	struct recipe latest; /* to have been run */
	uint64_t n_fresh, n_trials;
	size_t n_given;		      /* of the pool's recipes, that have been run */
	struct corpus_summary corpus; /* once it has ended */
};

struct steering;

/*
 * The pool's recipes, such as those of kept vectors, are among the opening ones. All is borrowed.
 * This has the kernels compiled, so that no request's time includes it.
 */
struct steering *steering_new(struct rig *rig, const struct recipe_pool *pool,
			      const struct vector *example, struct search_state *state);

/* Fills in the state's corpus. */
void steering_free(struct steering *steering);

/* The next request, which is yet to get its expected values. @return NULL with *error */
struct vector *steering_next(struct steering *steering, char **error);

/* These bracket the request's run, on this thread. */
void steering_begin(struct steering *steering);
void steering_end(struct steering *steering, const struct vector *vector, uint64_t work,
		  bool passed);

#endif
