/*
 * Vector clocks. A lane is a chain of moments, each of which precedes the next; a clock holds the
 * latest known moment of each lane. Clocks share unchanged parts, so copying one is cheap.
 */
#ifndef SYNC_VCLOCK_H
#define SYNC_VCLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * A point in the happens-before graph. It is a plain value, good for ever. Zeros precede
 * everything.
 */
struct moment {
	uint32_t lane;
	uint64_t tick;
};

/* Zeros make an empty clock. */
struct vclock {
	struct chunk *first; /* kept apart, since most clocks need no other */
	struct chunk **rest;
	size_t n_rest;
};

bool vclock_has(const struct vclock *clock, struct moment moment);
bool vclock_has_all(const struct vclock *clock, const struct vclock *moments);
void vclock_add(struct vclock *clock, struct moment moment);
/* Adds every moment that there has been. */
void vclock_add_all(struct vclock *clock);
void vclock_join(struct vclock *into, const struct vclock *from);
void vclock_clear(struct vclock *clock);

/*
 * Adds a new moment that follows all that @p clock has. It goes on the lane of @p previous if it
 * can, and otherwise on any whose end the clock has, which keeps lanes as few as the work in
 * flight.
 */
struct moment vclock_advance(struct vclock *clock, struct moment previous);

#endif
