/* The first request opens the lane, and now and then one trims it. Two C11 mutexes nest. */
#include "lane.h"

#include <threads.h>

#define TRIM_PERIOD 4

struct driver {
	CLObject ocl;
	mtx_t lane_lock; /* taken before usage_lock */
	bool is_open;
	struct lane lane;
	mtx_t usage_lock;
	unsigned long served;
	size_t largest; /* since the last trim */
};

int shutdown_driver(CLObject *ocl)
{
	struct driver *d = (struct driver *)ocl;

	lane_close(&d->lane);
	mtx_destroy(&d->usage_lock);
	mtx_destroy(&d->lane_lock);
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
	mtx_init(&d->lane_lock, mtx_plain);
	mtx_init(&d->usage_lock, mtx_plain);
	err = open_device(&d->ocl, 0);
	if (err) {
		shutdown_driver(&d->ocl);
		return NULL;
	}
	return &d->ocl;
}

/* @return whether a trim is due */
static bool note_usage(struct driver *d, size_t count)
{
	bool due;

	mtx_lock(&d->usage_lock);
	if (count > d->largest)
		d->largest = count;
	due = ++d->served % TRIM_PERIOD == 0;
	mtx_unlock(&d->usage_lock);
	return due;
}

static void trim(struct driver *d)
{
	mtx_lock(&d->lane_lock);
	mtx_lock(&d->usage_lock);
	if (d->lane.capacity > d->largest) {
		release_buffers(d->lane.buffers);
		d->lane.capacity = 0;
	}
	d->largest = 0;
	mtx_unlock(&d->usage_lock);
	mtx_unlock(&d->lane_lock);
}

int run_driver(CLObject *ocl, unsigned int count, int *input1, int *input2, int w1, int w2,
	       int *output)
{
	struct request request = {count, input1, input2, w1, w2, output};
	struct driver *d = (struct driver *)ocl;
	int result = 0;
	bool trim_is_due;

	if (count == 0)
		return 0;
	mtx_lock(&d->lane_lock);
	if (!d->is_open) {
		result = lane_open(&d->lane, ocl);
		d->is_open = result == 0;
	}
	if (result == 0)
		result = lane_serve(&d->lane, &request);
	trim_is_due = note_usage(d, count);
	mtx_unlock(&d->lane_lock);
	if (trim_is_due)
		trim(d);
	return result;
}
