#include "config.h"

#include "testbench/supervisor/crash-isolate.h"

#include "util/alloc.h"

#include <stdlib.h>

static int compare(const void *first, const void *second)
{
	const struct suspect *a = first, *b = second;
	int order = (a->time > b->time) - (a->time < b->time);

	if (a->in_flight != b->in_flight)
		return b->in_flight - a->in_flight;
	return a->in_flight ? order : -order;
}

struct suspect *suspects_list(const struct worker_shm *worker_shm, unsigned int threads,
			      size_t n_items, size_t *count)
{
	struct suspect *suspects = xcalloc(threads, 3 * sizeof(*suspects));

	*count = 0;
	for (unsigned int thread = 0; thread < threads; thread++) {
		const struct thread_notes *own = &worker_shm->in_flight.threads[thread];
		const struct request_note *notes[] = {&own->current, &own->last_call,
						      &own->last_other};

		for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
			struct suspect suspect = {notes[i]->item, thread, notes[i]->index,
						  notes[i]->time, i == 0};

			if (suspect.time && suspect.item < n_items)
				suspects[(*count)++] = suspect;
		}
	}
	qsort(suspects, *count, sizeof(*suspects), compare);
	return suspects;
}

size_t suspects_get_preparing(const struct worker_shm *worker_shm, size_t n_items)
{
	size_t item = worker_shm->in_flight.preparing - 1;

	return item < n_items ? item : n_items;
}

static const struct suspect *find_dying_alone(const struct crash_search *search)
{
	const struct suspect *culprit = NULL;

	for (size_t i = 0; i < search->count && (!culprit || search->finds_all); i++) {
		enum probe_result result = search->try_alone(&search->suspects[i], search->context);

		if (result == PROBE_NO_MORE)
			break;
		if (result == PROBE_DIED && !culprit)
			culprit = &search->suspects[i];
	}
	return culprit;
}

/* The likeliest suspect whose item is not among the @p count in @p ranked; or NULL. */
static const struct suspect *find_likeliest(const struct crash_search *search,
					    const struct suspect *const *ranked, size_t count)
{
	const struct suspect *best = NULL;
	int best_rank = -1;

	for (size_t i = 0; i < search->count; i++) {
		int rank = search->rank(&search->suspects[i], search->context);

		for (size_t k = 0; k < count; k++)
			if (ranked[k]->item == search->suspects[i].item)
				rank = -1;
		if (rank > best_rank) {
			best = &search->suspects[i];
			best_rank = rank;
		}
	}
	return best;
}

struct crash_cause crash_isolate(const struct crash_search *search)
{
	const struct suspect *ranked[CRASH_MAX_ITEMS_TRIED] = {find_dying_alone(search)};
	size_t count = 0;

	if (ranked[0] || !search->rank)
		return (struct crash_cause){.culprit = ranked[0], .is_proven = ranked[0] != NULL};
	while (count < ARRAY_SIZE(ranked) &&
	       (ranked[count] = find_likeliest(search, ranked, count)))
		count++;
	for (size_t i = 0; count > 1 && i < count; i++) {
		enum probe_result result = search->try_among_its_own(ranked[i], search->context);

		if (result == PROBE_NO_MORE)
			break;
		if (result == PROBE_DIED)
			return (struct crash_cause){.culprit = ranked[i], .is_proven = true};
	}
	return (struct crash_cause){ranked[0], count == 1, count == ARRAY_SIZE(ranked)};
}
