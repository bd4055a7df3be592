/* Inside a worker: makes the requests of one drawn vector, with their expected values. */
#ifndef DRAWN_DRAWN_REQUESTS_H
#define DRAWN_DRAWN_REQUESTS_H

#include "testbench/commands/stress/drawn/oracle.h"
#include "testbench/commands/stress/drawn/steering.h"

struct drawn_requests {
	/* The caller sets these, and zeroes the rest. All is borrowed. */
	struct rig *rig;
	const struct vector *example;
	const struct rig_settings *model_settings;
	struct recipe_pool pool;     /* without its template */
	struct search_state *search; /* NULL in the traffic, which is not steered */

	struct oracle *oracle;
	struct steering *steering;
};

/*
 * Starts the model. Release @p requests with drawn_requests_clear() either way.
 * @return the example as a request, with its expected values; or NULL with @p error
 */
struct vector *drawn_requests_prepare(struct drawn_requests *requests, struct findings *warnings,
				      struct model_error *error);
void drawn_requests_clear(struct drawn_requests *requests);

/* From any thread of the traffic. @p hash gets the recipe's. @return NULL with @p error */
struct vector *drawn_requests_make(const struct drawn_requests *requests, struct stimulus_key key,
				   uint64_t *hash, struct findings *warnings,
				   struct model_error *error);

#endif
