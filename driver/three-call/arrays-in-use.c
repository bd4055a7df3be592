#include "config.h"

#include "driver/three-call/arrays-in-use.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arrays_in_use *all_in_use;

static bool is_in_use(const int *array, size_t size)
{
	for (const struct arrays_in_use *use = all_in_use; use; use = use->next) {
		for (size_t i = 0; i < ARRAYS_PER_REQUEST; i++) {
			if (arrays_overlap(array, size, use->arrays[i], use->size))
				return true;
		}
	}
	return false;
}

bool arrays_in_use_add(struct arrays_in_use *use, const struct request *request)
{
	size_t size = request_get_size(request);
	bool is_free = request->input1 == request->input2 ||
		       !arrays_overlap(request->input1, size, request->input2, size);

	pthread_mutex_lock(&lock);
	*use = (struct arrays_in_use){
		all_in_use, {request->input1, request->input2, request->output}, size};
	for (size_t i = 0; is_free && i < ARRAYS_PER_REQUEST; i++)
		is_free = !is_in_use(use->arrays[i], size);
	if (is_free)
		all_in_use = use;
	pthread_mutex_unlock(&lock);
	return is_free;
}

void arrays_in_use_remove(struct arrays_in_use *use)
{
	struct arrays_in_use **link = &all_in_use;

	pthread_mutex_lock(&lock);
	while (*link != use)
		link = &(*link)->next;
	*link = use->next;
	pthread_mutex_unlock(&lock);
}
