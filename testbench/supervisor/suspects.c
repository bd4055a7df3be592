#include "config.h"

#include "testbench/supervisor/suspects.h"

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
