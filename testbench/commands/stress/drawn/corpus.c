#include "config.h"

#include "testbench/commands/stress/drawn/corpus.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SLOTS 1024
/* Hints and smaller requests leave the rest of the room to requests that reach something new. */
#define ROOM_FOR_HINTS (CORPUS_MAX / 2)

struct member {
	struct corpus_entry entry;
	size_t n_owned; /* features of which it is the smallest */
};

struct slot {
	uint64_t feature; /* 0 while it is free */
	struct member *owner;
};

struct corpus {
	struct member *members[CORPUS_MAX];
	size_t count;
	bool was_full;
	struct slot *slots; /* a hash table, at most half full */
	size_t n_slots, n_features;
};

struct corpus *corpus_new(void)
{
	struct corpus *corpus = xcalloc(1, sizeof(*corpus));

	corpus->n_slots = FIRST_SLOTS;
	corpus->slots = xcalloc(corpus->n_slots, sizeof(*corpus->slots));
	return corpus;
}

static void free_member(struct member *member)
{
	trace_clear(&member->entry.trace);
	free(member);
}

void corpus_free(struct corpus *corpus)
{
	for (size_t i = 0; i < corpus->count; i++)
		free_member(corpus->members[i]);
	free(corpus->slots);
	free(corpus);
}

static struct slot *find_slot(const struct corpus *corpus, uint64_t feature)
{
	size_t i = feature >> 3;

	while (corpus->slots[i &= corpus->n_slots - 1].feature &&
	       corpus->slots[i].feature != feature)
		i++;
	return &corpus->slots[i];
}

static void make_room(struct corpus *corpus, size_t features)
{
	struct slot *old = corpus->slots;
	size_t n_old = corpus->n_slots;

	while (2 * (corpus->n_features + features) > corpus->n_slots)
		corpus->n_slots *= 2;
	if (corpus->n_slots == n_old)
		return;
	corpus->slots = xcalloc(corpus->n_slots, sizeof(*corpus->slots));
	for (size_t i = 0; i < n_old; i++) {
		if (old[i].feature)
			*find_slot(corpus, old[i].feature) = old[i];
	}
	free(old);
}

bool corpus_has(const struct corpus *corpus, uint64_t feature)
{
	return find_slot(corpus, feature)->feature;
}

bool corpus_wants(const struct corpus *corpus, const struct trace *trace)
{
	for (size_t i = 0; i < trace->n_features; i++) {
		if (!corpus_has(corpus, trace->features[i]) &&
		    (corpus->count < ROOM_FOR_HINTS ||
		     feature_get_class(trace->features[i]) == FEATURE_CODE))
			return true;
	}
	return false;
}

bool corpus_would_take(const struct corpus *corpus, const struct corpus_entry *entry)
{
	for (size_t i = 0; corpus->count < ROOM_FOR_HINTS && i < entry->trace.n_features; i++) {
		const struct member *owner = find_slot(corpus, entry->trace.features[i])->owner;

		if (owner && entry->bytes < owner->entry.bytes)
			return true;
	}
	return entry->is_typical || corpus_wants(corpus, &entry->trace);
}

static void drop_needless(struct corpus *corpus)
{
	size_t kept = 0;

	for (size_t i = 0; i < corpus->count; i++) {
		if (corpus->members[i]->n_owned || corpus->members[i]->entry.is_typical)
			corpus->members[kept++] = corpus->members[i];
		else
			free_member(corpus->members[i]);
	}
	corpus->count = kept;
}

void corpus_add(struct corpus *corpus, struct corpus_entry *entry)
{
	corpus->was_full |= corpus->count == CORPUS_MAX;
	if (corpus->count == CORPUS_MAX)
		return;

	struct member *member = corpus->members[corpus->count++] = xmalloc(sizeof(*member));
	const struct trace *trace = &member->entry.trace;

	*member = (struct member){.entry = *entry};
	entry->trace = (struct trace){0};
	make_room(corpus, trace->n_features);
	for (size_t i = 0; i < trace->n_features; i++) {
		struct slot *slot = find_slot(corpus, trace->features[i]);

		if (slot->owner && slot->owner->entry.bytes <= entry->bytes)
			continue;
		if (slot->owner)
			slot->owner->n_owned--;
		else
			corpus->n_features++;
		*slot = (struct slot){trace->features[i], member};
		member->n_owned++;
	}
	drop_needless(corpus);
}

const struct corpus_entry *corpus_pick(const struct corpus *corpus, struct rng *rng)
{
	if (!corpus->count)
		return NULL;

	const struct corpus_entry *one = &corpus->members[rng_below(rng, corpus->count)]->entry;
	const struct corpus_entry *other = &corpus->members[rng_below(rng, corpus->count)]->entry;

	return other->work < one->work / 4 ? other : one;
}

/* @return how many of its features, hints apart, were not yet @p covered */
static size_t cover(const struct corpus *corpus, const struct trace *trace, bool *covered,
		    bool marks)
{
	size_t count = 0;

	for (size_t i = 0; i < trace->n_features; i++) {
		bool *is_covered = &covered[find_slot(corpus, trace->features[i]) - corpus->slots];

		count += !*is_covered && feature_get_class(trace->features[i]) != FEATURE_HINT;
		*is_covered |= marks;
	}
	return count;
}

/* The typical requests come first, and then each time the one that adds the most. */
void corpus_summarise(const struct corpus *corpus, struct corpus_summary *summary)
{
	const struct corpus_entry **left = xcalloc(corpus->count, sizeof(*left));
	bool *covered = xcalloc(corpus->n_slots, sizeof(*covered));
	size_t n_left = corpus->count;

	summary->count = 0;
	summary->was_full = corpus->was_full;
	for (size_t i = 0; i < n_left; i++)
		left[i] = &corpus->members[i]->entry;
	for (;;) {
		size_t best = 0, most = 0;

		for (size_t i = 0; i < n_left; i++) {
			size_t gain = left[i]->is_typical
					      ? SIZE_MAX
					      : cover(corpus, &left[i]->trace, covered, false);

			if (gain > most || (gain == most && left[i]->bytes < left[best]->bytes)) {
				best = i;
				most = gain;
			}
		}
		if (!most)
			break;
		cover(corpus, &left[best]->trace, covered, true);
		summary->recipes[summary->count++] = left[best]->recipe;
		left[best] = left[--n_left];
	}
	summary->n_covering = summary->count;
	for (size_t i = 0; i < n_left; i++)
		summary->recipes[summary->count++] = left[i]->recipe;
	free(covered);
	free((void *)left);
}
