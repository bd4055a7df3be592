#include "config.h"

#include "driver/three-call/arrays-in-use.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct loan *loans;

static bool is_lent(const int *array, size_t size)
{
	for (const struct loan *loan = loans; loan; loan = loan->next) {
		for (size_t i = 0; i < LOAN_ARRAYS; i++) {
			if (arrays_overlap(array, size, loan->arrays[i], loan->size))
				return true;
		}
	}
	return false;
}

bool loan_begin(struct loan *loan, const struct request *request)
{
	size_t size = request_get_size(request);
	bool is_free = request->input1 == request->input2 ||
		       !arrays_overlap(request->input1, size, request->input2, size);

	pthread_mutex_lock(&lock);
	*loan = (struct loan){loans, {request->input1, request->input2, request->output}, size};
	for (size_t i = 0; is_free && i < LOAN_ARRAYS; i++)
		is_free = !is_lent(loan->arrays[i], size);
	if (is_free)
		loans = loan;
	pthread_mutex_unlock(&lock);
	return is_free;
}

void loan_end(struct loan *loan)
{
	struct loan **link = &loans;

	pthread_mutex_lock(&lock);
	while (*link != loan)
		link = &(*link)->next;
	*link = loan->next;
	pthread_mutex_unlock(&lock);
}
