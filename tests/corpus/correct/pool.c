/* A pool of lanes. A thread that finds none idle waits on a condition variable. */
#include "lane.h"

#define N_LANES 2

struct driver {
	CLObject ocl;
	struct lane lanes[N_LANES];
	pthread_cond_t returned;
	int n_idle; /* this and the stack below are under device_lock */
	struct lane *idle[N_LANES];
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	for (int i = 0; i < N_LANES; i++)
		lane_close(&d->lanes[i]);
	pthread_cond_destroy(&d->returned);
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
	pthread_cond_init(&d->returned, NULL);
	for (int i = 0; i < N_LANES; i++)
		d->idle[d->n_idle++] = &d->lanes[i];
	err = open_device(&d->ocl, 0);
	for (int i = 0; i < N_LANES && !err; i++)
		err = lane_open(&d->lanes[i], &d->ocl);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

static struct lane *take_lane(struct driver *d)
{
	struct lane *lane;

	pthread_mutex_lock(&d->ocl.device_lock);
	while (d->n_idle == 0)
		pthread_cond_wait(&d->returned, &d->ocl.device_lock);
	lane = d->idle[--d->n_idle];
	pthread_mutex_unlock(&d->ocl.device_lock);
	return lane;
}

static void return_lane(struct driver *d, struct lane *lane)
{
	pthread_mutex_lock(&d->ocl.device_lock);
	d->idle[d->n_idle++] = lane;
	pthread_cond_signal(&d->returned);
	pthread_mutex_unlock(&d->ocl.device_lock);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	struct lane *lane;
	int result;

	if (count == 0)
		return 0;
	lane = take_lane(d);
	result = lane_reserve(lane, count);
	if (result == 0)
		result = lane_compute(lane, &request);
	if (result == 0)
		result = lane_read(lane, OUTPUT, output, count);
	return_lane(d, lane);
	return result;
}
