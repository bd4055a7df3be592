/*
 * A key in a document that is being amended. In a matrix its value may be a `select`, which has a
 * place of its own for each combination.
 */
#ifndef RECORD_DOCUMENT_KEY_H
#define RECORD_DOCUMENT_KEY_H

#include "testbench/vector/edit/yaml-file.h"
#include "testbench/vector/vector.h"

struct place {
	struct node *document;
	struct node *mapping; /* open, as yaml-file.h says */
	const char *key;
};

/* The value, or NULL. */
const struct node *place_get(struct place place);
void place_set(struct place place, struct node *value);
bool place_equals(struct place a, struct place b);

/* The place of @p key in the value, which becomes a mapping of @p style if it is none. */
struct place place_enter(struct place place, enum node_style style, const char *key);

/* Gives the key another name, and no value. A key that is NULL or missing is left as it is. */
void place_rename(struct place place, const char *key);

bool place_is_split(struct place place);

/* Makes the value a `select`. With @p keep, what was there stays as the default. */
void place_split(struct place place, bool keep);

/* Where @p vector's value comes from: its own case, the default, or the place itself. */
struct place place_follow(struct place place, const struct vector *vector);

/* Where a value for @p vector alone belongs: its case if the place is split, else the place. */
struct place place_own(struct place place, const struct vector *vector);

#endif
