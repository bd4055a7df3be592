/* Races that no result shows. The lines of each end with the name that its finding must give. */
#include "around.h"

static int served, peak, mixed;
static char message[32], scratch[64];
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t own_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
	int hits;
	long sizes[4];
} stats;

static void *send_relaxed(void *shared)
{
	struct letter *letter = shared;

	letter->text = 1; /* letter.text */
	atomic_store_explicit(&letter->sent, 1, memory_order_relaxed);
	return NULL;
}

static void *send_released(void *shared)
{
	struct letter *letter = shared;

	letter->text = 1; /* a local variable */
	atomic_store_explicit(&letter->sent, 1, memory_order_release);
	return NULL;
}

static void receive_acquiring(void *shared)
{
	struct letter *letter = shared;

	while (!atomic_load_explicit(&letter->sent, memory_order_acquire))
		sched_yield();
	letter->text++; /* letter.text */
}

static void receive_relaxed(void *shared)
{
	struct letter *letter = shared;

	while (!atomic_load_explicit(&letter->sent, memory_order_relaxed))
		sched_yield();
	letter->text++; /* a local variable */
}

struct parcel {
	long weight;
};

struct visit {
	struct parcel *parcel;
	atomic_int over;
};

static void *weigh(void *shared)
{
	struct visit *visit = shared;
	struct parcel *parcel = visit->parcel;

	parcel->weight = 1; /* parcel.weight */
	atomic_store_explicit(&visit->over, 1, memory_order_relaxed);
	return NULL;
}

static void discard(void *shared)
{
	struct visit *visit = shared;

	while (!atomic_load_explicit(&visit->over, memory_order_relaxed))
		sched_yield();
	free(visit->parcel); /* parcel.weight */
}

static void hand_over(void)
{
	struct letter *letter = calloc(1, sizeof(*letter)), local = {0};
	struct visit visit = {malloc(sizeof(struct parcel))};

	side_by_side(send_relaxed, receive_acquiring, letter);
	side_by_side(send_released, receive_relaxed, &local);
	side_by_side(weigh, discard, &visit);
	free(letter);
}

static void *add_atomically(void *shared)
{
	__sync_fetch_and_add(&mixed, 1); /* mixed */
	return shared;
}

static void read_plainly(void *shared)
{
	*(int *)shared = mixed; /* mixed */
}

static void exercise(CLObject *cl)
{
	int copy;

	served++;							     /* served */
	stats.sizes[2] = 64;						     /* stats.sizes[] */
	memset(scratch, 0, sizeof(scratch));				     /* scratch[] */
	snprintf(message, sizeof(message), "busy");			     /* message[] */
	cl_mem spare = clCreateBuffer(cl->context, 0, 4, NULL, &cl->status); /* object.status */

	if (spare)
		clReleaseMemObject(spare);
	pthread_rwlock_rdlock(&table_lock);
	peak = 1; /* peak */
	pthread_rwlock_unlock(&table_lock);
	pthread_mutex_lock(&own_lock);
	stats.hits++;
	pthread_mutex_unlock(&own_lock);
	side_by_side(add_atomically, read_plainly, &copy);
	hand_over();
}
