/* Ways of sharing memory that are right, though no one mutex guards them. */
#include "around.h"

#include <semaphore.h>

static void *send_released(void *shared)
{
	struct letter *letter = shared;

	letter->text = 1;
	atomic_store_explicit(&letter->sent, 1, memory_order_release);
	return NULL;
}

static void *send_fenced(void *shared)
{
	struct letter *letter = shared;

	letter->text = 1;
	atomic_thread_fence(memory_order_release);
	atomic_store_explicit(&letter->sent, 1, memory_order_relaxed);
	return NULL;
}

static void receive_acquiring(void *shared)
{
	struct letter *letter = shared;

	while (!atomic_load_explicit(&letter->sent, memory_order_acquire))
		;
	letter->text++;
}

static void receive_fenced(void *shared)
{
	struct letter *letter = shared;

	while (!atomic_load_explicit(&letter->sent, memory_order_relaxed))
		sched_yield();
	atomic_thread_fence(memory_order_acquire);
	letter->text++;
}

/* A relaxed update by a third thread carries the release on. */
static void *pass_on(void *shared)
{
	struct letter *letter = shared;

	while (!atomic_compare_exchange_weak_explicit(&letter->sent, &(int){1}, 2,
						      memory_order_relaxed, memory_order_relaxed))
		sched_yield();
	return NULL;
}

static void receive_second(void *shared)
{
	struct letter *letter = shared;

	while (atomic_load(&letter->sent) != 2)
		sched_yield();
	letter->text++;
}

static void relay(void *shared)
{
	side_by_side(pass_on, receive_second, shared);
}

static void *write_low(void *shared)
{
	((char *)shared)[0] = 1;
	return NULL;
}

static void write_high(void *shared)
{
	((char *)shared)[1] = 1;
}

struct errand {
	int done;
	sem_t over;
};

static void CL_CALLBACK run_errand(cl_event event, cl_int status, void *data)
{
	struct errand *errand = data;

	errand->done++;
	sem_post(&errand->over);
}

static void call_back(CLObject *cl)
{
	struct errand errand = {.done = 0};
	cl_event event = clCreateUserEvent(cl->context, NULL);

	if (!event)
		return;
	sem_init(&errand.over, 0, 0);

	bool is_set = clSetEventCallback(event, CL_COMPLETE, run_errand, &errand) == CL_SUCCESS;

	while (clSetUserEventStatus(event, CL_COMPLETE) != CL_SUCCESS)
		;
	if (is_set)
		sem_wait(&errand.over);
	errand.done++;
	sem_destroy(&errand.over);
	clReleaseEvent(event);
}

struct loan {
	cl_mem buffer;
	int *record;
	atomic_int returned;
};

static void CL_CALLBACK free_record(cl_mem buffer, void *record)
{
	free(record);
}

static void *release_first(void *shared)
{
	struct loan *loan = shared;

	*loan->record = 1;
	clReleaseMemObject(loan->buffer);
	atomic_store_explicit(&loan->returned, 1, memory_order_relaxed);
	return NULL;
}

static void release_last(void *shared)
{
	struct loan *loan = shared;

	while (!atomic_load_explicit(&loan->returned, memory_order_relaxed))
		sched_yield();
	clReleaseMemObject(loan->buffer);
}

/* Only the buffer's count of references orders the write before the destructor. */
static void share_buffer(CLObject *cl)
{
	struct loan loan = {clCreateBuffer(cl->context, 0, 4, NULL, NULL), malloc(sizeof(int))};

	if (loan.buffer &&
	    clSetMemObjectDestructorCallback(loan.buffer, free_record, loan.record) == 0 &&
	    clRetainMemObject(loan.buffer) == 0)
		side_by_side(release_first, release_last, &loan);
} /* NOLINT(clang-analyzer-unix.Malloc): the destructor callback frees the record */

static int table[4], spun, word;
static __thread int own_count;

static void fill_table(void)
{
	table[1] = 1;
}

/* With no external definition, this links only where it is inlined. */
#ifdef C99_INLINE
inline
#endif
	int
	twice(int value)
{
	return 2 * value;
}

static void exercise(CLObject *cl)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	/* Threads get each other's freed blocks. */
	char *block = malloc(200000), neighbours[2];

	cl->thread_num++;
	memset(block, 1, 64);
	free(block);
	pthread_once(&once, fill_table);
	own_count += twice(table[1]);
	while (__sync_lock_test_and_set(&word, 1))
		;
	spun++;
	__sync_lock_release(&word);
	side_by_side(send_released, receive_acquiring, &(struct letter){0});
	side_by_side(send_fenced, receive_fenced, &(struct letter){0});
	side_by_side(send_released, relay, &(struct letter){0});
	side_by_side(write_low, write_high, neighbours);
	call_back(cl);
	share_buffer(cl);
}
