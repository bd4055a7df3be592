#include "config.h"

#include "testbench/commands/stress/drawn/steering.h"

#include "host/draw.h"
#include "testbench/commands/stress/drawn/mutate-recipe.h"
#include "testbench/commands/stress/drawn/solve.h"
#include "testbench/worker/program-cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_GUESSES 4096
/* In the simulator's unit of work: what any run costs, and what trials get for each request. */
#define RUN_WORK 200000
#define TRIAL_WORK (128 * RUN_WORK)
/* A comparison that no guess solves is tried from so many requests. */
#define MAX_ATTEMPTS 4
#define ATTEMPT_SLOTS 8192
#define MAX_TRIAL_BYTES ((size_t)64 << 20)
/* Where sizes are in the build options, few programs are used twice. */
#define EVICT_EVERY 128

enum opening {
	OPENING_EXAMPLE,
	OPENING_UNEVEN, /* no two sizes are equal, so that a mix-up of two shows */
	OPENING_LEAST,
	OPENINGS /* then one for each variable, at its greatest */
};

struct queued {
	struct guess *guess;
	uint64_t work; /* of the request that it changes */
};

struct steering {
	struct rig *rig;
	const struct recipe_pool *pool;
	const struct vector *example;
	struct search_state *state;
	struct tracer *tracer;
	struct corpus *corpus;
	struct rng rng;
	uint64_t n_chosen; /* requests that came of no trial */
	bool is_typical;   /* the latest */

	struct queued guesses[MAX_GUESSES];
	size_t n_guesses;
	uint64_t work;			 /* of the request that guesses are being made from */
	int64_t credit;			 /* of work, for trials */
	uint8_t attempts[ATTEMPT_SLOTS]; /* by a comparison's key */
};

/* Guesses. */

static void queue_guess(void *context, const struct guess *guess)
{
	struct steering *steering = context;

	if (steering->n_guesses < MAX_GUESSES)
		steering->guesses[steering->n_guesses++] =
			(struct queued){xmemdup(guess, sizeof(*guess)), steering->work};
}

static bool has_seen(const struct steering *steering, uint64_t key, enum relation relation)
{
	return corpus_has(steering->corpus, feature_of_relation(key, relation));
}

static bool is_solved(const struct steering *steering, uint64_t key)
{
	return has_seen(steering, key, RELATION_EQUAL) &&
	       has_seen(steering, key, RELATION_JUST_BELOW) &&
	       has_seen(steering, key, RELATION_JUST_ABOVE);
}

/* For a request that is about to join the corpus. */
static void make_guesses(struct steering *steering, const struct corpus_entry *entry,
			 const struct vector *vector)
{
	struct guess_sink sink = {queue_guess, steering};

	steering->work = entry->work;
	for (size_t i = 0; i < entry->trace.n_compared; i++) {
		const struct compared *compared = &entry->trace.compared[i];
		uint8_t *attempts = &steering->attempts[compared->key % ATTEMPT_SLOTS];
		bool has_advanced = !corpus_has(steering->corpus, feature_of_equal_count(compared));
		bool is_open = !is_solved(steering, compared->key) && *attempts < MAX_ATTEMPTS;

		*attempts += is_open;
		if (is_open || has_advanced)
			solve_directly(&entry->recipe, vector, compared, sink);
		if (is_open && !compared->n_equal &&
		    !has_seen(steering, compared->key, RELATION_EQUAL))
			solve_indirectly(&entry->recipe, vector, compared, sink);
	}
}

/* Likely guesses come first: those at what has never been equal, direct ones, and quick ones. */
static uint64_t rate_guess(const struct steering *steering, const struct queued *queued)
{
	const struct guess *guess = queued->guess;
	uint64_t odds = guess->is_direct ? 1 : 8;

	if (has_seen(steering, guess->key, RELATION_EQUAL))
		odds *= 16;
	return (queued->work + RUN_WORK) * odds;
}

/* Release it with free(). */
static struct guess *take_guess(struct steering *steering)
{
	struct queued *best = steering->guesses;
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < steering->n_guesses; i++) {
		uint64_t rating = rate_guess(steering, &steering->guesses[i]);

		if (rating < least) {
			least = rating;
			best = &steering->guesses[i];
		}
	}

	struct guess *guess = best->guess;

	steering->work = best->work;
	memmove(best, best + 1,
		(size_t)(steering->guesses + --steering->n_guesses - best) * sizeof(*best));
	return guess;
}

/* @return whether it is worth a request */
static bool run_trial(struct steering *steering, const struct guess *guess,
		      const struct vector *vector)
{
	struct fixture *fixture = fixture_new(steering->rig, vector);
	struct outcome outcome;

	steering->state->latest = guess->recipe;
	steering->state->n_trials++;
	tracer_begin(steering->tracer);
	fixture_run(fixture, NULL, POISON_FIRST, &outcome);

	struct trace trace = tracer_end(steering->tracer, vector);
	bool is_worthy = corpus_wants(steering->corpus, &trace) ||
			 findings_have_error(&outcome.diagnostics) || outcome.simulated.stopped;

	steering->credit -= (int64_t)(outcome.simulated.work + vector_bytes(vector));
	if (guess->step != 0)
		solve_further(guess, &trace, (struct guess_sink){queue_guess, steering});
	worker_shm_tick(rig_get_worker_shm(steering->rig));
	trace_clear(&trace);
	outcome_clear(&outcome, vector);
	fixture_free(fixture);
	return is_worthy;
}

/* @return the vector of a guess that is worth a request, or NULL */
static struct vector *try_guesses(struct steering *steering)
{
	struct vector *vector = NULL;
	char *error = NULL;

	while (!vector && steering->n_guesses && steering->credit > 0 &&
	       !rig_get_worker_shm(steering->rig)->stop) {
		struct guess *guess = take_guess(steering);

		if (guess->is_direct || !is_solved(steering, guess->key)) {
			steering->credit -= RUN_WORK;
			vector = recipe_lay_out(&guess->recipe, steering->pool->template, &error);
		}
		if (vector && vector_bytes(vector) <= MAX_TRIAL_BYTES)
			recipe_fill(&guess->recipe, vector);
		if (vector && (vector_bytes(vector) > MAX_TRIAL_BYTES ||
			       !run_trial(steering, guess, vector))) {
			vector_free(vector);
			vector = NULL;
		}
		free(guess);
	}
	free(error);
	return vector;
}

/* Requests. */

static int64_t choose_opening_value(const struct variable *variable, size_t index, uint64_t opening)
{
	static const int64_t uneven[] = {131, 67, 37, 19, 11, 7, 5, 3};

	if (opening == OPENING_EXAMPLE)
		return variable->value;
	if (opening == OPENING_LEAST)
		return INT64_MIN;
	if (opening == OPENINGS + index || variable->is_list)
		return INT64_MAX;
	if (uneven[index % ARRAY_SIZE(uneven)] < variable->max)
		return uneven[index % ARRAY_SIZE(uneven)];
	/* Not the end of a short range, where several would meet. */
	return variable->max - (int64_t)index * variable->step;
}

static struct vector *make_opening(struct steering *steering, uint64_t opening, char **error)
{
	const struct vector *example = steering->example;
	struct recipe *recipe = &steering->state->latest;

	*recipe = (struct recipe){.seed = rng_next(&steering->rng),
				  .is_even = true,
				  .n_values = (uint32_t)example->n_variables};
	for (size_t i = 0; i < example->n_variables; i++)
		recipe->values[i] = choose_opening_value(&example->variables[i], i, opening);
	steering->is_typical = opening <= OPENING_UNEVEN;
	return recipe_make(recipe, steering->pool->template, error);
}

static struct vector *choose(struct steering *steering, char **error)
{
	const struct recipe_pool *pool = steering->pool;
	struct search_state *state = steering->state;
	uint64_t number = steering->n_chosen++,
		 openings = OPENINGS + steering->example->n_variables;

	if (number < openings)
		return make_opening(steering, number, error);
	if (state->n_given < pool->count) {
		state->latest = pool->items[state->n_given++];
		return recipe_make(&state->latest, pool->template, error);
	}
	if (number % EVICT_EVERY == 0)
		programs_evict(rig_get_programs(steering->rig));

	struct vector *mutated = number % 2 ? recipe_mutate(steering->corpus, pool->template,
							    &steering->rng, &state->latest)
					    : NULL;

	return mutated ?: recipe_pool_make_fresh(pool, state->n_fresh++, &state->latest, error);
}

struct steering *steering_new(struct rig *rig, const struct recipe_pool *pool,
			      const struct vector *example, struct search_state *state)
{
	struct steering *steering = xcalloc(1, sizeof(*steering));

	steering->rig = rig;
	steering->pool = pool;
	steering->example = example;
	steering->state = state;
	steering->tracer = tracer_new();
	steering->corpus = corpus_new();
	steering->rng.state = ~pool->seed;

	char *error = NULL;
	struct vector *least = example->job ? make_opening(steering, OPENING_LEAST, &error) : NULL;

	if (least)
		run_trial(steering, &(struct guess){.recipe = state->latest}, least);
	vector_free(least);
	free(error);
	return steering;
}

void steering_free(struct steering *steering)
{
	if (!steering)
		return;
	corpus_summarise(steering->corpus, &steering->state->corpus);
	for (size_t i = 0; i < steering->n_guesses; i++)
		free(steering->guesses[i].guess);
	corpus_free(steering->corpus);
	tracer_free(steering->tracer);
	free(steering);
}

struct vector *steering_next(struct steering *steering, char **error)
{
	/* The least request is the quickest to make guesses from. */
	struct vector *vector = steering->n_chosen > OPENING_LEAST ? try_guesses(steering) : NULL;

	steering->is_typical = false;
	return vector ?: choose(steering, error);
}

void steering_begin(struct steering *steering)
{
	tracer_begin(steering->tracer);
}

void steering_end(struct steering *steering, const struct vector *vector, uint64_t work,
		  bool passed)
{
	struct corpus_entry entry = {.recipe = steering->state->latest,
				     .trace = tracer_end(steering->tracer, vector),
				     .bytes = vector_bytes(vector),
				     .work = work,
				     .is_typical = steering->is_typical};

	steering->credit = MIN(steering->credit + TRIAL_WORK + (int64_t)work, 8 * TRIAL_WORK);
	if (passed && corpus_would_take(steering->corpus, &entry)) {
		make_guesses(steering, &entry, vector);
		corpus_add(steering->corpus, &entry);
	}
	trace_clear(&entry.trace);
}
