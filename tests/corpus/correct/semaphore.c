/* A semaphore counts the idle lanes, and flags under a mutex say which they are. */
#include "lane.h"

#include <semaphore.h>

#define N_LANES 2

struct driver {
	CLObject ocl;
	struct lane lanes[N_LANES];
	sem_t idle;
	bool taken[N_LANES]; /* under device_lock */
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	for (int i = 0; i < N_LANES; i++)
		lane_close(&d->lanes[i]);
	sem_destroy(&d->idle);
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
	sem_init(&d->idle, 0, N_LANES);
	err = open_device(&d->ocl, 0);
	for (int i = 0; i < N_LANES && !err; i++)
		err = lane_open(&d->lanes[i], &d->ocl);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static int take_lane(struct driver *d)
{
	int index = 0;

	while (sem_wait(&d->idle) != 0)
		continue;
	pthread_mutex_lock(&d->ocl.device_lock);
	while (index < N_LANES - 1 && d->taken[index])
		index++;
	d->taken[index] = true;
	pthread_mutex_unlock(&d->ocl.device_lock);
	return index;
}

static void return_lane(struct driver *d, int index)
{
	pthread_mutex_lock(&d->ocl.device_lock);
	d->taken[index] = false;
	pthread_mutex_unlock(&d->ocl.device_lock);
	sem_post(&d->idle);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	int index, result;

	if (count == 0)
		return 0;
	index = take_lane(d);
	result = lane_serve(&d->lanes[index], &request);
	return_lane(d, index);
	return result;
}
