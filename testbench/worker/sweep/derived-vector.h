/* Vectors that differ from another in one respect. They borrow from it, so it must outlast them. */
#ifndef SWEEP_DERIVED_VECTOR_H
#define SWEEP_DERIVED_VECTOR_H

#include "testbench/vector/vector.h"

/* Floats are held to @p tolerance where that is looser than their own. */
struct vector *derive_loosened(const struct vector *vector, const struct tolerance *tolerance);

/* Whether some later step does not wait for @p step, directly or through others. */
bool derive_can_delay(const struct vector *vector, size_t step);

/* The steps in another legal order: @p step comes after all that do not wait for it. */
struct vector *derive_delayed(const struct vector *vector, size_t step);

/*
 * Every buffer that a step is given is read after that step. The expectations are in the steps'
 * order, have no values, and carry the rules that the vector has for that buffer.
 */
struct vector *derive_watched(const struct vector *vector);

/*
 * The job up to @p step, which becomes @p rounds steps of one round each. Expectation i reads
 * @p buffer after round i, and has no values.
 */
struct vector *derive_unrolled(const struct vector *vector, size_t step, size_t rounds,
			       size_t buffer);

void derive_free(struct vector *derived, const struct vector *original);

#endif
