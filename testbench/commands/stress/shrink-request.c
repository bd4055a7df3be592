#include "config.h"

#include "testbench/commands/stress/shrink-request.h"

#include "testbench/commands/stress/drawn/shrink-vector.h"
#include "testbench/supervisor/hang-budget.h"
#include "util/clock.h"

#include <math.h>
#include <string.h>

/* In probes. One that needs a new process counts as several. */
#define EFFORT 600
#define EFFORT_FOR_DRAWN 3000
#define EFFORT_PER_PROCESS 12
/* A race must show this often in a row, or cut by cut it would become too rare to be of use. */
#define RACE_PROOFS 2
/* Each of these sizes is tried outright, since a bug need not show at every size above it. */
#define SMALL_SIZES 3

struct shrinker {
	struct prober *prober;
	struct reproducer *reproducer;
	enum rule rule;
	unsigned int flags;
	uint64_t start;
	size_t effort, max_effort;
	const char *limit;     /* that it has reached; or NULL */
	struct member *member; /* the drawn one that is being cut */
};

/* Asked only before a cut, so a limit that is found has ended the search. */
static bool is_spent(struct shrinker *shrinker)
{
	const struct stress_settings *settings = shrinker->reproducer->source_list->settings;

	if (shrinker->effort >= shrinker->max_effort)
		shrinker->limit = "its limit of tries";
	else if (clock_seconds_since(shrinker->start) >= settings->shrink_seconds)
		shrinker->limit = "--shrink-time";
	else if (shrinker->rule == RULE_TIMEOUT && !hang_budget_has_room(settings->rig.timeout))
		shrinker->limit = "the time that hangs may take, three times --timeout";
	return shrinker->limit || shrinker->prober->stopped;
}

static bool fails_once(struct shrinker *shrinker)
{
	const struct reproducer *reproducer = shrinker->reproducer;
	/* A sequence fails by what it leaves behind, so nothing else may have left anything. */
	bool fresh = reproducer->threads == 1 && reproducer->repeat > ALONE_REPEAT;
	struct probe probe = probe_reproducer(shrinker->prober, reproducer,
					      shrinker->flags | (fresh ? PROBE_FRESH : 0));
	bool fails = reproducer->threads > 1 ? probe.error : probe_find(&probe, shrinker->rule);

	shrinker->effort += fresh || probe.died ? EFFORT_PER_PROCESS : 1;
	probe_clear(&probe);
	return fails;
}

static bool still_fails(struct shrinker *shrinker)
{
	int proofs = shrinker->reproducer->threads > 1 ? RACE_PROOFS : 1;

	while (proofs && !is_spent(shrinker) && fails_once(shrinker))
		proofs--;
	return proofs == 0;
}

static void cut_members(struct shrinker *shrinker)
{
	struct reproducer *reproducer = shrinker->reproducer;

	for (size_t i = reproducer->count; i-- > 0 && reproducer->count > 1;) {
		struct member *place = &reproducer->members[i], member = *place;
		size_t bytes_after = (--reproducer->count - i) * sizeof(member);

		memmove(place, place + 1, bytes_after);
		if (still_fails(shrinker)) {
			member_clear(&member);
			continue;
		}
		memmove(place + 1, place, bytes_after);
		*place = member;
		reproducer->count++;
	}
}

static void cut_threads(struct shrinker *shrinker)
{
	struct reproducer *reproducer = shrinker->reproducer;
	unsigned int threads = reproducer->threads;

	for (reproducer->threads = 1; reproducer->threads < threads; reproducer->threads *= 2) {
		if (still_fails(shrinker))
			return;
	}
	reproducer->threads = threads;
}

/* Puts @p candidate in the member's place if it still fails, and frees the loser. */
static bool try_stimulus(struct shrinker *shrinker, struct member *member,
			 struct stimulus *candidate)
{
	struct stimulus *before = member->stimulus;

	member->stimulus = candidate;
	if (still_fails(shrinker)) {
		stimulus_free(before);
		return true;
	}
	member->stimulus = before;
	stimulus_free(candidate);
	return false;
}

/* Keeps @p count positions along an axis: the first ones, or else the last. */
static bool try_crop(struct shrinker *shrinker, struct member *member, size_t axis, size_t count)
{
	size_t dropped = member->stimulus->sizes[axis] - count;

	return try_stimulus(shrinker, member, stimulus_crop(member->stimulus, axis, 0, count)) ||
	       try_stimulus(shrinker, member,
			    stimulus_crop(member->stimulus, axis, dropped, count));
}

/* @return whether the axis got shorter */
static bool cut_axis(struct shrinker *shrinker, struct member *member, size_t axis)
{
	size_t before = member->stimulus->sizes[axis];

	for (size_t count = 1; count <= SMALL_SIZES && count < before; count++) {
		if (try_crop(shrinker, member, axis, count))
			return true;
	}
	for (size_t cut = before / 2; cut > 0 && !is_spent(shrinker);) {
		size_t size = member->stimulus->sizes[axis];

		if (size <= cut + SMALL_SIZES || !try_crop(shrinker, member, axis, size - cut))
			cut /= 2;
	}
	return member->stimulus->sizes[axis] < before;
}

static void cut_sizes(struct shrinker *shrinker, struct member *member)
{
	size_t axes = member->stimulus->workload->n_sizes;

	/* One axis may only give way after another has, so go round until all have stood firm. */
	for (size_t axis = 0, firm = 0; firm < axes; axis = (axis + 1) % axes)
		firm = cut_axis(shrinker, member, axis) ? 1 : firm + 1;
}

static void simplify_knob(struct shrinker *shrinker, struct member *member, size_t knob)
{
	for (int32_t value = 0; value <= 1 && member->stimulus->knobs[knob] != value; value++) {
		struct stimulus *candidate = stimulus_copy(member->stimulus);

		candidate->knobs[knob] = value;
		if (try_stimulus(shrinker, member, candidate))
			return;
	}
}

/* Makes a stretch of an input all 0 or all 1; failing that, each of its halves. */
static void simplify_values(struct shrinker *shrinker, struct member *member, size_t port,
			    size_t first, size_t count)
{
	for (int value = 0; value <= 1; value++) {
		struct stimulus *candidate = stimulus_copy(member->stimulus);

		if (!stimulus_set(candidate, port, first, count, value)) {
			stimulus_free(candidate);
			return;
		}
		if (try_stimulus(shrinker, member, candidate))
			return;
	}
	if (count > 1 && !is_spent(shrinker)) {
		simplify_values(shrinker, member, port, first, count / 2);
		simplify_values(shrinker, member, port, first + count / 2, count - count / 2);
	}
}

static void simplify(struct shrinker *shrinker, struct member *member)
{
	for (size_t knob = 0; knob < WORKLOAD_MAX_KNOBS; knob++)
		simplify_knob(shrinker, member, knob);
	for (size_t port = 0; port < WORKLOAD_MAX_PORTS; port++) {
		if (member->stimulus->inputs[port])
			simplify_values(shrinker, member, port, 0,
					stimulus_count(member->stimulus, port));
	}
}

static void for_each_stimulus(struct shrinker *shrinker,
			      void (*cut)(struct shrinker *shrinker, struct member *member))
{
	for (size_t i = 0; i < shrinker->reproducer->count; i++) {
		if (shrinker->reproducer->members[i].stimulus)
			cut(shrinker, &shrinker->reproducer->members[i]);
	}
}

static bool try_vector(void *context, struct vector *candidate)
{
	struct shrinker *shrinker = context;
	struct vector **place = &shrinker->member->drawn, *before = *place;

	*place = reproducer_complete(shrinker->reproducer, candidate);

	bool fails = *place && still_fails(shrinker);

	vector_free(fails ? before : *place);
	if (!fails)
		*place = before;
	return fails;
}

static double get_spent(void *context)
{
	struct shrinker *shrinker = context;
	double seconds = shrinker->reproducer->source_list->settings->shrink_seconds;

	return is_spent(shrinker) ? 1
				  : fmax((double)shrinker->effort / (double)shrinker->max_effort,
					 clock_seconds_since(shrinker->start) / seconds);
}

static void cut_drawn(struct shrinker *shrinker)
{
	const struct drawn *drawn = shrinker->reproducer->source->drawn;

	for (size_t i = 0; drawn && i < shrinker->reproducer->count; i++) {
		shrinker->member = &shrinker->reproducer->members[i];
		shrink_vector(&(struct vector_shrinker){drawn->pool.template,
							&shrinker->member->drawn, try_vector,
							get_spent, shrinker});
	}
}

void shrink_request(struct prober *prober, struct reproducer *reproducer, enum rule rule,
		    unsigned int flags)
{
	struct shrinker shrinker = {
		prober,
		reproducer,
		rule,
		flags,
		.start = clock_now(),
		.max_effort = reproducer->source->drawn ? EFFORT_FOR_DRAWN : EFFORT};

	cut_threads(&shrinker);
	cut_members(&shrinker);
	cut_drawn(&shrinker);
	for_each_stimulus(&shrinker, cut_sizes);
	for_each_stimulus(&shrinker, simplify);
	/* With the values that do not matter out of the way, a crop may now keep those that do. */
	for_each_stimulus(&shrinker, cut_sizes);
	if (shrinker.limit)
		report_note(reproducer->source_list->report,
			    "shrinking stopped at %s, so %s may fail with less than was saved",
			    shrinker.limit, reproducer->source->result->name);
}
