/* Requests take turns over lanes of one size, under a read lock. A writer makes them all grow. */
#include "lane.h"

#include <stdatomic.h>

#define N_LANES 2

struct driver {
	CLObject ocl;
	pthread_rwlock_t size_lock; /* taken before a lane's lock */
	size_t capacity;
	atomic_uint turn;
	pthread_mutex_t lane_locks[N_LANES];
	struct lane lanes[N_LANES];
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	for (int i = 0; i < N_LANES; i++) {
		lane_close(&d->lanes[i]);
		pthread_mutex_destroy(&d->lane_locks[i]);
	}
	pthread_rwlock_destroy(&d->size_lock);
	close_device(ocl);
	free(d);
	return 0;
}

CLObject *init_driver(void)
{
	struct driver *d = calloc(1, sizeof(*d));
	cl_int err;

	if (!d)
		return NULL;
	pthread_rwlock_init(&d->size_lock, NULL);
	for (int i = 0; i < N_LANES; i++)
		pthread_mutex_init(&d->lane_locks[i], NULL);
	err = open_device(&d->ocl, 0);
	for (int i = 0; i < N_LANES && !err; i++)
		err = lane_open(&d->lanes[i], &d->ocl);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static cl_int grow(struct driver *d, size_t count)
{
	cl_int err = CL_SUCCESS;

	pthread_rwlock_wrlock(&d->size_lock);
	if (count > d->capacity) {
		for (int i = 0; i < N_LANES && !err; i++)
			err = lane_resize(&d->lanes[i], count);
		if (!err)
			d->capacity = count;
	}
	pthread_rwlock_unlock(&d->size_lock);
	return err;
}

static int serve(struct driver *d, const struct request *r)
{
	unsigned int index = atomic_fetch_add_explicit(&d->turn, 1, memory_order_relaxed) % N_LANES;
	int result;

	pthread_mutex_lock(&d->lane_locks[index]);
	result = lane_compute(&d->lanes[index], r);
	if (result == 0)
		result = lane_read(&d->lanes[index], OUTPUT, r->output, r->count);
	pthread_mutex_unlock(&d->lane_locks[index]);
	return result;
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	int result = 0;

	if (count == 0)
		return 0;
	pthread_rwlock_rdlock(&d->size_lock);
	if (count > d->capacity) {
		pthread_rwlock_unlock(&d->size_lock);
		result = grow(d, count);
		pthread_rwlock_rdlock(&d->size_lock);
	}
	if (result == 0)
		result = serve(d, &request);
	pthread_rwlock_unlock(&d->size_lock);
	return result;
}
