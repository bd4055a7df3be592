#include "config.h"

#include "testbench/layer/sync/vclock.h"

#include "testbench/layer/core/violation.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_LANES 32
#define MAX_LANES 8192

struct chunk {
	unsigned users;
	uint64_t ticks[CHUNK_LANES];
};

static uint64_t lane_ends[MAX_LANES];
static uint32_t n_lanes;
static struct pool chunks;

static uint64_t tick_of(const struct vclock *clock, uint32_t lane)
{
	size_t index = lane / CHUNK_LANES;
	const struct chunk *chunk = clock->first;

	if (index)
		chunk = index <= clock->n_rest ? clock->rest[index - 1] : NULL;
	return chunk ? chunk->ticks[lane % CHUNK_LANES] : 0;
}

bool vclock_has(const struct vclock *clock, struct moment moment)
{
	return tick_of(clock, moment.lane) >= moment.tick;
}

static void widen(struct vclock *clock, size_t n_rest)
{
	if (n_rest <= clock->n_rest)
		return;
	clock->rest = layer_resize(clock->rest, n_rest * sizeof(*clock->rest));
	while (clock->n_rest < n_rest)
		clock->rest[clock->n_rest++] = NULL;
}

static void drop(struct chunk *chunk)
{
	if (chunk && --chunk->users == 0)
		pool_give(&chunks, chunk);
}

static struct chunk *unshare(struct chunk **place)
{
	struct chunk *shared = *place;

	if (shared && shared->users == 1)
		return shared;
	*place = pool_take(&chunks, sizeof(**place));
	if (shared)
		**place = *shared;
	(*place)->users = 1;
	drop(shared);
	return *place;
}

void vclock_add(struct vclock *clock, struct moment moment)
{
	size_t index = moment.lane / CHUNK_LANES;

	if (vclock_has(clock, moment))
		return;
	widen(clock, index);

	struct chunk *chunk = unshare(index ? &clock->rest[index - 1] : &clock->first);

	chunk->ticks[moment.lane % CHUNK_LANES] = moment.tick;
}

/* Most programs need few lanes, and the ticks of the others are all 0. */
static size_t chunk_width(void)
{
	return n_lanes < CHUNK_LANES ? n_lanes : CHUNK_LANES;
}

static bool covers(const struct chunk *a, const struct chunk *b)
{
	for (size_t i = 0; i < chunk_width(); i++)
		if (a->ticks[i] < b->ticks[i])
			return false;
	return true;
}

static bool has_chunk(const struct chunk *chunk, const struct chunk *part)
{
	return !part || (chunk && covers(chunk, part));
}

bool vclock_has_all(const struct vclock *clock, const struct vclock *moments)
{
	for (size_t i = 0; i < moments->n_rest; i++)
		if (!has_chunk(i < clock->n_rest ? clock->rest[i] : NULL, moments->rest[i]))
			return false;
	return has_chunk(clock->first, moments->first);
}

static void join_chunk(struct chunk **place, struct chunk *from)
{
	if (!from || from == *place)
		return;
	if (!*place || covers(from, *place)) {
		from->users++;
		drop(*place);
		*place = from;
	} else if (!covers(*place, from)) {
		struct chunk *into = unshare(place);

		for (size_t i = 0; i < chunk_width(); i++)
			if (into->ticks[i] < from->ticks[i])
				into->ticks[i] = from->ticks[i];
	}
}

void vclock_join(struct vclock *into, const struct vclock *from)
{
	join_chunk(&into->first, from->first);
	widen(into, from->n_rest);
	for (size_t i = 0; i < from->n_rest; i++)
		join_chunk(&into->rest[i], from->rest[i]);
}

void vclock_clear(struct vclock *clock)
{
	drop(clock->first);
	for (size_t i = 0; i < clock->n_rest; i++)
		drop(clock->rest[i]);
	if (clock->rest)
		free(clock->rest);
	*clock = (struct vclock){0};
}

static bool can_extend(const struct vclock *clock, uint32_t lane)
{
	return tick_of(clock, lane) == lane_ends[lane];
}

static uint32_t choose_lane(const struct vclock *clock)
{
	static uint32_t next_shared;
	size_t known = (1 + clock->n_rest) * CHUNK_LANES;

	for (uint32_t lane = 0; lane < n_lanes && lane < known; lane++)
		if (can_extend(clock, lane))
			return lane;
	if (n_lanes < MAX_LANES)
		return n_lanes++;
	/* Sharing a lane invents order, which can hide a hazard but never make one up. */
	violation_unchecked(
		"some hazards, since thousands of threads or commands were unordered at once");
	return next_shared++ % MAX_LANES;
}

struct moment vclock_advance(struct vclock *clock, struct moment previous)
{
	bool continues = previous.tick && can_extend(clock, previous.lane);
	uint32_t lane = continues ? previous.lane : choose_lane(clock);
	struct moment moment = {lane, ++lane_ends[lane]};

	vclock_add(clock, moment);
	return moment;
}

void vclock_add_all(struct vclock *clock)
{
	for (uint32_t lane = 0; lane < n_lanes; lane++)
		vclock_add(clock, (struct moment){lane, lane_ends[lane]});
}
