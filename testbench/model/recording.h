/* What one vector turned out to give: on the device, or by the user's model. */
#ifndef MODEL_RECORDING_H
#define MODEL_RECORDING_H

#include "testbench/scoreboard/score.h"

struct recorded {
	size_t index; /* of the vector's expectation; CLRIG_NONE for an output that it does not name
		       */
	struct expectation expectation; /* owns its values, and borrows the rest from the vector */
	bool holds;			/* what the vector expects already is right */
};

struct recording {
	int status;
	struct recorded *items;
	size_t count;
	void *binary; /* of the program, if it was asked for */
	size_t binary_size;
};

/* Adds an item without values. The result lasts until the next one is added. */
struct recorded *recording_add_named(struct recording *recording, const struct vector *vector,
				     size_t index);
struct recorded *recording_add_output(struct recording *recording, const struct vector *vector,
				      size_t buffer, size_t step);
void recording_clear(struct recording *recording);

/*
 * Gives an item a copy of @p count elements. What its rules leave open is settled, so that equal
 * results are stored alike: unchecked elements become zeros, and a free order becomes sorted.
 */
void recorded_set_values(struct recorded *item, const void *data, size_t count);

/* Warns of new values that are unlikely to be right. */
void recording_review(const struct recording *recording, const struct vector *vector,
		      struct findings *findings);

bool recording_status_holds(const struct vector *vector, int status);

/* Makes it what @p vector expects, and leaves it empty. */
void recording_move_into(struct recording *recording, struct vector *vector);

/* These carry a recording from a worker to its supervisor. Failure is -1 with errno. */
int recording_save(const struct recording *recording, const char *path);
int recording_load(struct recording *recording, const struct vector *vector, const char *path);

#endif
